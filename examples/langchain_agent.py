"""A LangChain agent that remembers from one process to the next.

python examples/langchain_agent.py "I live in Porto."
python examples/langchain_agent.py "Where do I live?"
"""

from langchain.agents import create_agent
from langchain_model import chat_model
from options import parser

from slm_langchain import SLMMiddleware

options = parser(__doc__)
options.add_argument("message")
given = options.parse_args()

agent = create_agent(chat_model(given.model), middleware=[SLMMiddleware(memory=given.memory)])
result = agent.invoke({"messages": [("user", given.message)]}, context={"user_id": given.user})
print(result["messages"][-1].text)
