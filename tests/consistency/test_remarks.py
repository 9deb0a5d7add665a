import random
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slm_core import Memory
from slm_core.consistency.overturning import REACH
from tests.consistency.orders import by_detours

BAND, SPLIT = "I play bass in a covers band.", "The band split up."

UPDATES = [
    # Something ends.
    (BAND, SPLIT),
    ("I have a gas hob.", "We had the gas hob ripped out."),
    ("My cat Luna is twelve.", "Luna died last night."),
    ("I have a student loan.", "The student loan is finally paid off."),
    ("We use RabbitMQ for the job queue.", "We replaced RabbitMQ with SQS."),
    ("I'm planning a trip to Japan.", "We cancelled the Japan trip."),
    ("My wrist is in a cast.", "The cast came off on Tuesday."),
    ("My knee hurts.", "My knee doesn't hurt anymore."),
    ("I'm on sertraline.", "I'm off sertraline now."),
    ("I wear glasses.", "Had laser surgery, no more glasses."),
    ("CI runs on Jenkins.", "We dropped Jenkins for Buildkite."),
    ("I keep my notes in Vim.", "I use Zed instead of Vim."),
    # Work is done, or a search.
    ("I'm reading Middlemarch.", "Finished Middlemarch last night."),
    ("I'm training for the marathon.", "I ran the marathon yesterday!"),
    ("I'm looking for a flat.", "I found a flat!"),
    ("I'm waiting for my passport.", "My passport arrived."),
    # Another value.
    ("Our newsletter goes out weekly.", "We send the newsletter once a month now."),
    ("I take 20 mg of citalopram.", "My doctor upped my citalopram to 30 mg."),
    ("My lease ends in June.", "We extended the lease to December."),
    ("My mortgage rate is 2.1 percent.", "Update: we pay 5.3 percent on the mortgage."),
    ("I weigh 88 kilos.", "Down to 81 kilos."),
    ("Book club meets at Irene's.", "Book club meets at the library from now on."),
    ("My dentist is Dr Amir.", "I changed dentists."),
    ("I have three chickens.", "We got another chicken."),
    ("Our car insurance is with Geico.", "We switched our car insurance to Progressive."),
    # An opposite.
    ("The repo is private.", "We made the repo public."),
    ("The repo is private.", "The repo is public."),
    ("staging is down", "staging is back up"),
    ("My visa application is pending.", "My visa was approved."),
    ("Nadia is pregnant.", "Nadia had her baby last night!"),
    ("Mum works at the library.", "Mum retired in July."),
    ("Tom is dating Carla.", "Tom and Carla broke up."),
    ("Greta is my flatmate.", "Greta moved out."),
    ("Keep your answers short.", "From now on give me detailed answers."),
    ("Always use metric.", "Use imperial from now on."),
    # Another of its kind.
    ("Our database is MySQL.", "We migrated to Postgres."),
    ("I do my notes in Evernote.", "I use Obsidian now."),
    ("My laptop is a ThinkPad.", "I got a new laptop."),
    # What was denied is so.
    ("I can't swim.", "I've learned to swim."),
    ("I don't have a car.", "I bought a car."),
]
LOOK_ALIKES = [
    # Everyday doings.
    ("My phone is a Pixel.", "I dropped my phone."),
    ("I have a laptop.", "I closed my laptop."),
    ("I go to the gym on Mondays.", "I left the gym at 7."),
    ("I take the train to work.", "My train was cancelled."),
    ("I have a yoga class on Mondays.", "I cancelled my yoga class this week."),
    ("I sell pottery.", "I sold my pottery at the market."),
    ("My baby is 3 months old.", "I changed the baby."),
    ("I'm learning Spanish.", "I finished my Spanish lesson."),
    ("I don't drink coffee.", "I bought coffee for the office."),
    ("The shop opens at 9.", "I closed the shop early today."),
    ("I use a Brita filter.", "I replaced the Brita filter."),
    ("I use Outlook.", "I deleted Outlook and reinstalled it."),
    # One of many, or only at times.
    ("I have yoga every Thursday.", "Yoga got cancelled."),
    ("I work the night shift.", "My shift is finally over."),
    ("Standup is at 9:30.", "Standup is cancelled tomorrow."),
    ("I have a weekly call with Ann.", "I cancelled the call."),
    ("I drink milk.", "I threw away the milk."),
    ("I have migraines.", "My migraine is gone."),
    ("I use Instagram.", "I stopped using Instagram before bed."),
    ("I eat meat.", "I stopped eating meat on Mondays."),
    ("I take metformin.", "I stopped taking metformin for a day."),
    ("I drink coffee.", "I've stopped drinking coffee after 2pm."),
    ("We use Redis for caching.", "We stopped using Redis for sessions."),
    ("We use Nginx in production.", "We replaced Nginx with Caddy in staging."),
    ("I can't swim.", "I started swimming lessons."),
    # Another thing, or someone else's.
    ("My rent is 800 euros.", "My train ticket went up to 58 euros."),
    ("The wedding is on 8 June.", "The wedding rehearsal moved to 6 June."),
    ("We offer a student discount.", "The summer discount is over."),
    ("The front door is broken.", "The back door is fixed now."),
    ("My sister works at Acme.", "My sister's husband retired."),
    ("I'm dating Sam.", "Sam's brother is single."),
    ("I use MySQL.", "I switched my side project to Postgres."),
    ("We use React.", "I'm learning Vue now."),
    ("I like long walks.", "Keep your answers short from now on."),
    ("My laptop is a ThinkPad.", "I got a new laptop for my son."),
    ("I use an EpiPen.", "I use Notion now."),
    ("My morning dose is 10 units.", "My evening dose is 14 units now."),
    ("My credit card balance is 3,000.", "My credit card limit went up to 8,000."),
    ("My mortgage is 1,300 a month.", "My mortgage rate went up to 5%."),
    ("I walk Biscuit every morning.", "I've given up biscuits."),
    ("My daughter Julia has asthma.", "I stopped using Julia."),
    ("I own Tesla stock.", "I sold my Tesla."),
    ("The database backups are in S3.", "The database moved to Aurora."),
    ("The mobile app uses SQLite.", "We migrated to Postgres."),
    ("We use SQLite.", "We upgraded Postgres to 16."),
    ("I take lithium 600mg.", "My lithium level is now 0.9."),
    ("I take Synthroid 75mcg.", "My Synthroid went up to $40."),
    ("I take Seroquel 100mg at night.", "My doctor lowered my morning Seroquel to 25mg."),
    ("Dad takes 5mg of warfarin on Mondays.", "Dad now takes 2.5mg of warfarin on Fridays."),
    ("My car loan is $350 a month.", "My car loan is now $8,000."),
    ("I make $62 an hour on holidays.", "I now make $44 an hour."),
    ("I charge Halden $80 an hour.", "I now charge Brisa $100 an hour."),
    ("The burger is $12 during happy hour.", "The burger is now $21."),
    ("I'm on page 250 of 'Dune'.", "I'm now on page 220."),
    ("Customer data is encrypted with KMS.", "We moved customer data to S3."),
    ("The auth service uses Redis.", "We switched the auth service to OAuth."),
    ("I bank with Chase.", "I moved my IRA from Chase to Fidelity."),
    ("I work at Acme.", "I'm working on a gift for Sarah."),
    ("My mom lives alone.", "Mom is staying with us for a few days."),
    ("I work at Asda.", "I started a second job at Costa."),
    ("The design review is on Tuesday.", "The budget review has moved to Thursday."),
    ("My wedding is in September.", "My cousin moved her wedding to November."),
    ("I have a season ticket.", "The season is over."),
    ("I live in Japan.", "We cancelled the Japan trip."),
    ("I have a bike.", "I sold one of my bikes."),
    ("My order number is 4471.", "My order number is 9920."),
    ("I work at Acme with Tom.", "Tom resigned."),
    ("Ewan plays rugby on Saturdays.", "Ewan plays chess on Wednesdays now."),
    # The rest of a person is as it was.
    ("Our babysitter is Freya.", "Freya cancelled on us."),
    ("Tom is a nurse.", "Tom is off."),
    ("I live with my mum.", "My mum went away."),
    ("We sell coffee.", "I gave up coffee."),
    ("My daughter is at Durham University.", "My daughter is at the dentist now."),
    ("My daughter is six.", "My daughter is 120cm now."),
    ("My mum lives in Leeds.", "Mum retired in July."),
    ("Tom is a nurse.", "I broke up with Tom."),
    ("Ravi is the tech lead on Atlas.", "Ravi moved to Stockport."),
    ("I manage the payments team.", "My boss is Orla."),
    ("I live in Leeds.", "We moved to Monzo for our joint account."),
    ("I work at Halden.", "I left Halden at 6 today."),
    # What a thing does, or is for, outlasts the use of it.
    ("Penicillin gives me a rash.", "I stopped taking penicillin."),
    ("dairy upsets my stomach", "i've cut out dairy"),
    ("I have an allergy to peanuts.", "I gave up peanuts."),
    ("I react badly to codeine.", "I stopped taking codeine."),
    ("I have epilepsy.", "I've stopped taking my epilepsy tablets."),
    ("I have diabetes.", "I stopped my diabetes medication."),
    ("I owe 5,000 on my Visa.", "I cancelled my Visa."),
    # Opposites in name only.
    ("I'm vegetarian.", "I had a vegan burger."),
    ("I work at Acme.", "I fired the builder."),
    ("I work at Acme.", "I'm looking for a job."),
    ("Ann is pregnant.", "Ann had her baby shower."),
    ("The shop is closed on Sundays.", "The shop is open on Mondays now."),
    ("i live in leeds", "i live in hoodies"),
    # No news.
    (BAND, "The band split up in 2009."),
    ("We host on AWS.", "At my last job we migrated from AWS to Azure."),
    (BAND, "What if the band split up?"),
    (BAND, "The band might split up."),
    ("I don't have a car.", "I had a car in college."),
]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("remarks") / "pairs.db") as memory:
        yield memory


@pytest.mark.parametrize(("earlier", "later"), UPDATES)
def test_an_update_in_free_words_supersedes(store, earlier, later):
    memory = store.scoped(earlier + later)
    old, new = memory.add(earlier), memory.add(later)
    assert [memory.get(id).superseded_by for id in (old, new)] == [new, None]


@pytest.mark.parametrize(("earlier", "later"), LOOK_ALIKES)
def test_a_look_alike_supersedes_nothing(store, earlier, later):
    memory = store.scoped(earlier + later)
    memory.add_many([{"text": earlier}, {"text": later}])
    assert memory.conflicts() == []


def test_only_the_clause_is_marked_and_the_news_ranks_first(memory):
    old = memory.add("I'm allergic to nuts and I play bass in a covers band.")
    new = memory.add(SPLIT)
    (conflict,) = memory.conflicts()
    assert conflict.ids == (old, new)
    assert [one.text for one in conflict.statements] == ["I play bass in a covers band", SPLIT[:-1]]
    assert memory.recall("Do I play in a covers band?")[0].id == new
    assert memory.recall("What am I allergic to?")[0].id == old


def test_only_its_own_speaker_overturns_a_remark(memory):
    memory.add(BAND, speaker="Ann")
    memory.add(BAND)
    memory.add(SPLIT, speaker="Ben")
    memory.add("Your band split up.", speaker="assistant")
    memory.add(SPLIT, claims=[])
    memory.scoped("other").add(SPLIT)
    memory.in_collection("documents").add(SPLIT)
    assert memory.conflicts() == []


def test_what_the_assistant_repeated_goes_stale_too(memory):
    echo = memory.add("Right, you play bass in a covers band.", speaker="assistant")
    new = memory.add(SPLIT)
    assert memory.get(echo).superseded_by == new


def test_a_restored_remark_stands_until_newer_news(memory):
    old, _ = memory.add(BAND), memory.add(SPLIT)
    memory.restore(old)
    memory.rebuild()
    assert memory.get(old).superseded_by is None and memory.conflicts() == []
    newer = memory.add("I quit the band.")
    assert memory.get(old).superseded_by == newer


def test_news_reaches_back_so_many_mentions_and_no_further(memory):
    old = memory.add(BAND, at="2024-01-01")
    new = memory.add(SPLIT, at="2024-03-01")
    between = [{"text": "I have a band saw.", "at": "2024-02-01"}] * REACH
    ids = memory.add_many(between[1:])
    assert memory.get(old).superseded_by == new
    memory.add(**between[0])
    assert memory.get(old).superseded_by is None
    memory.forget(ids[0])
    assert memory.get(old).superseded_by == new


@pytest.mark.parametrize("seed", range(3))
def test_marks_depend_only_on_what_is_stored(memory, seed):
    chance = random.Random(seed)
    texts = [BAND, SPLIT, "I have a band saw.", "The repo is private.", "The repo is public."]
    items = [
        {"id": str(day), "text": text, "at": datetime(2024, 1, 1) + timedelta(day)}
        for day, text in enumerate(chance.choices(texts, [10, 1, 10, 2, 2], k=80))
    ]
    kept = [item for item in items if chance.random() < 0.8]
    memory.add_many(kept)
    other = by_detours(memory, chance, items, kept)
    marks = {item["id"]: memory.get(item["id"]).superseded for item in kept}
    assert marks == {id: other.get(id).superseded for id in marks}
    stale = {(id, mark.by) for id, own in marks.items() for mark in own}
    assert stale and stale == {conflict.ids for conflict in other.conflicts()}


WORDS = sorted({word for pair in UPDATES + LOOK_ALIKES for text in pair for word in text.split()})
SENTENCES = st.lists(st.sampled_from([*WORDS, "I", "my", "0", '"\ud800"', "²"]), max_size=7)


@settings(max_examples=60)
@given(st.lists(SENTENCES.map(" ".join), min_size=4, max_size=12))
def test_any_jumble_of_these_words_is_stored_and_marked_within_its_text(store, sentences):
    memory = store.scoped("jumble")
    for id in memory.add_many({"text": f"I {text}. {text}"} for text in sentences):
        record = memory.get(id)
        assert all(0 <= m.span[0] < m.span[1] <= len(record.text) for m in record.superseded)
    memory.erase()
