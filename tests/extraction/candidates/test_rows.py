import pytest

from extraction.candidates.row_order import RowOrder
from tests.extraction.candidates.support import document, number, table

HOURLY = table(
    "Date|Time|Flow", "2025-01-15|9:00 PM|412", "2025-01-15|11:00 PM|437", "2025-01-14|11:30 PM|398"
)


def test_a_code_names_its_row_under_the_name_above():
    page = document(table("Crop|Month|Price", "Wheat|H26|541.25", "|K26|552.75", "Oats|H26|301.50"))
    assert number(page, "552.75").row == "Wheat · K26"


def test_a_time_beside_the_date_names_the_row_and_orders_it():
    page = document(HOURLY)
    assert number(page, "412").row == "2025-01-15 · 9:00 PM"
    flows = (number(page, flow) for flow in ("412", "437", "398"))
    assert ["latest" in RowOrder(page).of_record(flow.records[0]) for flow in flows] == [False, True, False]


@pytest.mark.parametrize("time", ["12:41", "1:02:03"])
def test_a_runners_time_does_not_name_the_row(time):
    page = document(table("Runner|Time|Points", f"Ames|{time}|870", "Bell|13:05|655"))
    assert number(page, "870").row == "Ames"
