from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slm_core.language.dates import DISTANT_FUTURE, DISTANT_PAST, find_periods

WEDNESDAY = datetime(2023, 9, 13, 15, 30, tzinfo=UTC)


def read(text, anchor=WEDNESDAY):
    """Each period as its first and last day."""
    return [
        (period.start.date(), period.end.date() - timedelta(days=1))
        for period in find_periods(text, anchor)
    ]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("in May 2023", "2023-05-01 2023-05-31"),
        ("on 7 May, 2023", "2023-05-07"),
        ("Sunday, May 7, 2023", "2023-05-07"),
        ("the 7th of May 2021", "2021-05-07"),
        ("07-May-2021", "2021-05-07"),
        ("Jan. 5, 2020", "2020-01-05"),
        ("We met on May 7th", "2023-05-07"),
        ("We will meet on May 7th", "2024-05-07"),
        ("What happened in June?", "2023-06-01 2023-06-30"),
        ("what did i do in may", "2023-05-01 2023-05-31"),
        ("The wedding is in June", "2024-06-01 2024-06-30"),
        ("I went there in December", "2022-12-01 2022-12-31"),
        ("I booked a flight for December", "2023-12-01 2023-12-31"),
        ("What was she planning to do in June?", "2023-06-01 2023-06-30"),
        ("I was ill, but I'll run in March", "2024-03-01 2024-03-31"),
        ("It was on 29 February", "2020-02-29"),
        ("in June last year", "2022-06-01 2022-06-30"),
        ("last May", "2023-05-01 2023-05-31"),
        ("2022", "2022-01-01 2022-12-31"),
        ("the 2022 World Cup", "2022-01-01 2022-12-31"),
        ("In 2022 things changed", "2022-01-01 2022-12-31"),
        ("Q2 2022", "2022-04-01 2022-06-30"),
        ("29.12.2023", "2023-12-29"),
        ("01.02.2024", "2024-02-01"),
        ("12/29/23", "2023-12-29"),
        ("2023-05-07", "2023-05-07"),
        ("at 2023-05-07T10:00:00Z", "2023-05-07"),
        ("我在2023年5月7日去了", "2023-05-07"),
        ("yesterday", "2023-09-12"),
        ("İİİ YESTERDAY", "2023-09-12"),
        ("last night", "2023-09-12"),
        ("the day before yesterday", "2023-09-11"),
        ("the day after tomorrow", "2023-09-15"),
        ("last Friday", "2023-09-08"),
        ("last Fri", "2023-09-08"),
        ("last Wednesday", "2023-09-06"),
        ("next Wednesday", "2023-09-20"),
        ("Friday next week", "2023-09-22"),
        ("I saw her on Friday", "2023-09-08"),
        ("My exam is on Monday", "2023-09-18"),
        ("last weekend", "2023-09-09 2023-09-10"),
        ("this past weekend", "2023-09-09 2023-09-10"),
        ("I'm hiking this weekend", "2023-09-16 2023-09-17"),
        ("two weekends ago", "2023-09-02 2023-09-03"),
        ("last week", "2023-09-04 2023-09-10"),
        ("next month", "2023-10-01 2023-10-31"),
        ("3 days ago", "2023-09-10"),
        ("20 hours ago", "2023-09-12"),
        ("a year ago", "2022-01-01 2022-12-31"),
        ("a couple of weeks ago", "2023-08-20 2023-09-02"),
        ("in two weeks", "2023-09-24 2023-09-30"),
        ("the past three months", "2023-06-13 2023-09-13"),
        ("in the last week", "2023-09-06 2023-09-13"),
        ("over the next 10 days", "2023-09-13 2023-09-23"),
        ("last summer", "2023-06-01 2023-08-31"),
        ("the summer of 2021", "2021-06-01 2021-08-31"),
        ("early March 2023", "2023-03-01 2023-03-10"),
        ("mid-March 2023", "2023-03-11 2023-03-20"),
        ("It was at the end of March", "2023-03-21 2023-03-31"),
        ("the first week of May", "2023-05-01 2023-05-07"),
        ("the last week of May 2023", "2023-05-25 2023-05-31"),
        ("the first weekend of August 2023", "2023-08-05 2023-08-06"),
        ("the second half of 2022", "2022-07-02 2022-12-31"),
        ("the week before 9 June", "2023-06-02 2023-06-08"),
        ("the Friday before 15 July 2023", "2023-07-14"),
        ("two days after 9 June 2023", "2023-06-11"),
        ("between March and May 2021", "2021-03-01 2021-05-31"),
        ("between 3 and 9 June 2021", "2021-06-03 2021-06-09"),
        ("between August 11 and August 15 2021", "2021-08-11 2021-08-15"),
        ("from November 2020 to February", "2020-11-01 2021-02-28"),
        ("from 2019 to 2021", "2019-01-01 2021-12-31"),
        ("tired after yesterday's run", "2023-09-12"),
        ("on 7November 2022", "2022-11-07"),
        ("On May 5 people came", "2023-05-05"),
        ("What did I say on the 5th?", "2023-09-05"),
        ("The rent is due on the 31st.", "2023-10-31"),
        ("last Christmas", "2022-12-25"),
        ("I went there during the summer", "2023-06-01 2023-08-31"),
        ("half a year ago", "2023-03-01 2023-03-31"),
        ("twenty-one days ago", "2023-08-23"),
        ("since April", "2023-04-01 2023-09-13"),
    ],
)
def test_a_phrase_names_its_days(text, days):
    ends = [date.fromisoformat(day) for day in days.split()]
    assert read(text) == [(ends[0], ends[-1])]


@pytest.mark.parametrize(
    "text",
    [
        "You may go. May I? This may hurt, and these 2 may be wrong.",
        "We march on. It was the last march.",
        "I gave April and June a gift for August's dog.",
        "version 1.2.2023, v2.10.2021, 10.0.19.2022 and 1.2.23",
        "port 2022, localhost:2022, room 2019, #2021, INV-2023, CVE-2021-44228",
        "It costs $2022, or 1999 euros, or 19.99, for 2000 guests.",
        "Set the batch size to 2048 in 2000 steps.",
        "I sat in the sun every Friday, and on Mondays.",
        "My last year at school. The next day we left.",
        "I finished it in two days.",
        "We live on the 5th floor, by a Christmas tree.",
        "I fall asleep in the summer.",
        "31 February 2023, 2023-13-45, 45/45/2023",
        "",
    ],
)
def test_lookalikes_are_not_dates(text):
    assert find_periods(text, WEDNESDAY) == []


def test_an_ambiguous_date_gives_both_readings():
    assert [first for first, _ in read("01/02/2024")] == [date(2024, 1, 2), date(2024, 2, 1)]


def test_before_and_after_are_open():
    before, after = find_periods("before May 2020 or after 2021", WEDNESDAY)
    assert (before.start, before.end) == (DISTANT_PAST, datetime(2020, 5, 1, tzinfo=UTC))
    assert (after.start, after.end) == (datetime(2022, 1, 1, tzinfo=UTC), DISTANT_FUTURE)


def test_spans_point_at_the_words():
    text = "Yesterday and today I planned the first week of May 2024."
    found = [(text[slice(*p.span)], p.relative) for p in find_periods(text, WEDNESDAY)]
    assert found == [("Yesterday", True), ("today", True), ("the first week of May 2024", False)]


def test_days_are_cut_in_the_anchors_zone():
    lisbon = ZoneInfo("Europe/Lisbon")
    (period,) = find_periods("yesterday", datetime(2023, 3, 27, 0, 30, tzinfo=lisbon))
    assert period.start == datetime(2023, 3, 26, tzinfo=lisbon)
    assert period.end.timestamp() - period.start.timestamp() == 23 * 3600  # the clocks went forward


PIECES = """
    last next this the past in of between and from to before after since early end first week
    weekend days years ago May feb 31 29 0 999 2023 9999 0001 Friday summer yesterday tomorrow
    a few - / . , 2023-05-07 01/02/2024 will was \x00 \ud800 ٣ 年 half
""".split()  # noqa: SIM905
ANCHORS = st.one_of(st.datetimes(), st.sampled_from([datetime.min, datetime.max, WEDNESDAY]))


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.one_of(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join), st.text()),
    ANCHORS,
    st.integers(-23, 23),
)
def test_any_text_and_anchor_give_sound_periods(text, anchor, hours):
    for period in find_periods(text, anchor.replace(tzinfo=timezone(timedelta(hours=hours)))):
        assert period.start.astimezone(UTC) < period.end.astimezone(UTC)
        assert 0 <= period.span[0] < period.span[1] <= len(text)
