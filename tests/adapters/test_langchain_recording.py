"""What SLMMiddleware stores: exactly the turns that were said."""

import random

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelRetryMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
    wrap_model_call,
)
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from slm_langchain import SLMMiddleware
from tests.adapters.helpers import ODD_TEXTS, PORTO, WHERE, ids_of, remember, texts, turns
from tests.adapters.langchain_fakes import Scripted, calling, saying, thread

APPROVE = Command(resume={"decisions": [{"type": "approve"}]})


@tool
def weather() -> str:
    """Tell the weather."""
    return "tool output"


def agent_of(memory, *steps, before=(), after=(), **options):
    middleware = [*before, SLMMiddleware(memory, tools=True), *after]
    return create_agent(Scripted(steps=list(steps)), [weather], middleware=middleware, **options)


@pytest.mark.parametrize(
    ("checkpoints", "resends", "config", "count"),
    [
        (True, False, thread(), 100),
        (False, True, None, 100),
        (False, True, thread(), 20),
        (True, True, thread(), 12),
    ],
)
async def test_a_long_chat_leaves_exactly_its_turns(memory, checkpoints, resends, config, count):
    chance, model, said = random.Random(1), Scripted(), []
    agent = create_agent(
        model,
        [weather],
        system_prompt="A system prompt.",
        middleware=[
            ModelRetryMiddleware(
                retry_on=(TimeoutError,), initial_delay=0, jitter=False, on_failure="error"
            ),
            SLMMiddleware(memory),
        ],
        checkpointer=InMemorySaver() if checkpoints else None,
    )
    for number in range(count):
        text = chance.choice(["yes", "yes", f"I own {number} bikes."])
        reply = chance.choice(["ok", f"Reply {number}"])
        request = {"messages": [*(said if resends else []), ("user", text)]}
        if chance.random() < 0.2:  # the run fails, and the client tries again
            model.steps = [KeyError()]
            with pytest.raises(KeyError):
                agent.invoke(request, config)
        model.steps = [*chance.choice([[], [], [TimeoutError()], [calling("weather")]]), reply]
        match number % 3:
            case 0:
                agent.invoke(request, config)
            case 1:
                list(agent.stream(request, config, stream_mode="messages"))
            case 2:
                [_ async for _ in agent.astream(request, config, stream_mode="messages")]
        said += [("user", text), ("assistant", reply)]
    assert turns(memory) == said
    assert len({record.session for record in memory.list(limit=None)}) == 1


def test_the_same_words_twice_are_two_turns(memory):
    agent = agent_of(memory)
    agent.invoke(saying("I ran today."))
    agent.invoke(saying("I ran today."))
    agent.invoke(saying("Go", "Go"))
    assert texts(memory) == ["I ran today.", "Fine", "I ran today.", "Fine", "Go", "Go", "Fine"]


def test_a_request_sent_again_adds_only_a_different_reply(memory):
    agent = agent_of(memory, "Hello", "Lovely", "Lovely", "Splendid")
    agent.invoke(saying("Hi"))
    for _ in range(3):
        agent.invoke({"messages": [("user", "Hi"), ("assistant", "Hello"), ("user", PORTO)]})
    assert texts(memory) == ["Hi", "Hello", PORTO, "Lovely", "Splendid"]


def test_a_client_that_resends_only_its_own_messages(memory):
    agent = agent_of(memory)
    for count in (1, 2, 3):
        agent.invoke(saying(*["One", "Two", "Three"][:count]))
    assert texts(memory) == ["One", "Fine", "Two", "Fine", "Three", "Fine"]


def test_message_ids_that_repeat_across_threads_overwrite_nothing(memory):
    agent = agent_of(memory, checkpointer=InMemorySaver())
    for name in ("a", "b"):
        agent.invoke({"messages": [HumanMessage(f"In {name}", id="1")]}, thread(name))
    assert texts(memory) == ["In a", "Fine", "In b", "Fine"]


@pytest.mark.parametrize("erased", [False, True])
@pytest.mark.parametrize("resends", [False, True])
def test_a_forgotten_turn_stays_forgotten(memory, erased, resends):
    agent = agent_of(memory, checkpointer=None if resends else InMemorySaver())
    agent.invoke(saying(PORTO), thread())
    memory.erase() if erased else memory.forget(memory.list()[0].id)
    history = [("user", PORTO), ("assistant", "Fine")] if resends else []
    agent.invoke({"messages": [*history, ("user", "Next")]}, thread())
    assert texts(memory) == ["Fine"] * (not erased) + ["Next", "Fine"]


@pytest.mark.parametrize("request_", [saying("Next"), None])
def test_a_turn_is_saved_though_the_model_fails_and_can_be_forgotten(memory, request_):
    agent = agent_of(memory, KeyError(), checkpointer=InMemorySaver())
    with pytest.raises(KeyError):
        agent.invoke(saying(PORTO), thread())
    assert texts(memory) == [PORTO]
    memory.erase()
    agent.invoke(request_, thread())
    assert texts(memory) == ["Next"] * bool(request_) + ["Fine"]


@pytest.mark.parametrize("place", ["before", "after"])
def test_a_middleware_s_error_message_is_not_speech(memory, place):
    retry = ModelRetryMiddleware(max_retries=1, initial_delay=0, jitter=False)
    agent = agent_of(memory, TimeoutError(), TimeoutError(), **{place: [retry]})
    assert "failed" in agent.invoke(saying(PORTO))["messages"][-1].text
    assert texts(memory) == [PORTO]


@pytest.mark.parametrize("forgotten", [False, True])
def test_another_process_resumes_an_interrupted_run(memory, forgotten):
    options = {
        "checkpointer": InMemorySaver(),
        "after": [HumanInTheLoopMiddleware({"weather": True})],
    }
    agent_of(memory, calling("weather"), **options).invoke(saying(PORTO), thread())
    assert texts(memory) == [PORTO]
    if forgotten:
        memory.erase()
    agent_of(memory, "Sunny", **options).invoke(APPROVE, thread())
    assert texts(memory) == [PORTO] * (not forgotten) + ["Sunny"]


@pytest.mark.parametrize("place", ["before", "after"])
def test_only_redacted_text_is_stored(memory, place):
    redactor = PIIMiddleware("email", apply_to_output=True)
    agent = agent_of(memory, "Try ben@example.com", **{place: [redactor]})
    agent.invoke(saying("Write to ana@example.com"))
    assert texts(memory) == ["Write to [REDACTED_EMAIL]", "Try [REDACTED_EMAIL]"]


def test_summaries_are_not_stored(memory):
    writer = Scripted(steps=["A summary"] * 20)
    summariser = SummarizationMiddleware(writer, trigger=("messages", 3), keep=("messages", 1))
    steps = ["A", calling("weather"), "B", "C"]
    agent = agent_of(memory, *steps, before=[summariser], checkpointer=InMemorySaver())
    for text in ("One", "Two", "Three"):
        agent.invoke(saying(text), thread())
    assert writer.prompts
    assert texts(memory) == ["One", "A", "Two", "B", "Three", "C"]


def test_reasoning_is_not_stored(memory):
    reply = AIMessage([{"type": "reasoning", "reasoning": "Hmm"}, {"type": "text", "text": "Yes"}])
    agent_of(memory, reply).invoke(saying("Well?"))
    assert texts(memory) == ["Well?", "Yes"]


@pytest.mark.parametrize("text", ODD_TEXTS.values(), ids=ODD_TEXTS)
def test_an_odd_message_does_not_stop_the_agent(memory, text):
    remember(memory, [PORTO])
    agent_of(memory, text).invoke(saying(text))
    assert "".join(texts(memory)) == PORTO + (2 * text if text.strip() else "")


def test_an_image_alone_stores_only_the_reply(memory):
    agent_of(memory).invoke(saying([{"type": "image_url", "image_url": {"url": "data:,"}}]))
    assert turns(memory) == [("assistant", "Fine")]


def test_a_reply_that_restates_a_memory_ranks_below_it_and_goes_with_it(memory):
    porto, *_ = remember(memory)
    echo = "You live in Porto."
    agent_of(memory, echo).invoke(saying(WHERE))
    ranked = [hit.text for hit in memory.recall("Where do you live, in Porto?")]
    assert ranked.index(PORTO) < ranked.index(echo)
    agent_of(memory, calling("forget_memory", ids=[porto])).invoke(saying("Drop my address."))
    assert "Porto" not in " ".join(texts(memory))


def test_a_reply_that_restates_a_search_result_is_an_echo(memory):
    porto, *_ = remember(memory)
    agent = agent_of(memory, calling("search_memory", query=WHERE), "You live in Porto.")
    agent.invoke(saying("Look it up."))
    assert memory.list()[-1].echo_of == (porto,)


def test_asking_to_forget_leaves_no_copy_in_the_request_or_the_reply(memory):
    agent_of(memory, "Got it, you live in Porto.").invoke(saying(PORTO))
    seen = []
    agent = agent_of(
        memory,
        calling("search_memory", query=WHERE),
        lambda prompt: calling("forget_memory", ids=ids_of(prompt[-1].text, "user: I live")),
        lambda prompt: seen.append(prompt[0].text) or "I have forgotten that you live in Porto.",
    )
    agent.invoke(saying("Please forget that I live in Porto."))
    assert texts(memory) == []
    assert seen == ["Please forget that I live in Porto."]


def test_the_same_words_in_another_chat_are_no_retry(memory):
    agent = agent_of(memory, "Tea?", "Cake?", KeyError())
    agent.invoke(saying("One"))
    agent.invoke(saying("Two"))
    with pytest.raises(KeyError):
        agent.invoke({"messages": [("user", "One"), ("assistant", "Tea?"), ("user", "yes")]})
    agent.invoke({"messages": [("user", "Two"), ("assistant", "Cake?"), ("user", "yes")]})
    second = memory.list(where={"$session": memory.list()[2].session})
    assert [record.text for record in second] == ["Two", "Cake?", "yes", "Fine"]


def test_a_reply_that_a_middleware_rewrote_is_stored_as_it_was_shown(memory):
    @wrap_model_call
    def shouting(request, handler):
        return AIMessage(handler(request).result[0].text.upper())

    agent_of(memory, after=[shouting]).invoke(saying("Hi"))
    assert texts(memory) == ["Hi", "FINE"]


def test_the_same_words_after_a_run_without_words_are_a_second_turn(memory):
    steps = [calling("weather"), "", calling("weather"), KeyError(), ""]
    agent = agent_of(memory, *steps, checkpointer=InMemorySaver())
    agent.invoke(saying("Log a coffee."), thread())
    with pytest.raises(KeyError):
        agent.invoke(saying("Log a coffee."), thread())
    agent.invoke(saying("Log a coffee."), thread())
    assert texts(memory) == ["Log a coffee."] * 2


def test_a_replay_from_a_checkpoint_stores_only_what_differs(memory):
    agent = agent_of(memory, "A", "B", "C", checkpointer=InMemorySaver())
    agent.invoke(saying("One"), thread())
    (start,) = (one for one in agent.get_state_history(thread()) if one.next == ("model",))
    agent.invoke(None, start.config)
    edited = HumanMessage("Two", id=start.values["messages"][0].id)
    agent.invoke(None, agent.update_state(start.config, {"messages": [edited]}))
    assert texts(memory) == ["One", "A", "B", "Two", "C"]
