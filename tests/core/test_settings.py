import pytest

import bnexplore as bx
from bnexplore.search.settings import SearchSettings
from tests.support import reference_data


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "tabuu"}, "no algorithm named “tabuu”.*“tabu”"),
        ({"score": "mdl2000"}, "Choose from: bic, aic"),
        ({"max_parents": -1}, "“max_parents” can't be -1"),
        ({"max_parents": 2.5}, "“max_parents” can't be 2.5"),
        ({"ess": 0}, "“ess” can't be 0"),
        ({"ess": float("nan")}, "“ess” can't be nan"),
        ({"max_parent": 2}, "no setting named “max_parent”.*“max_parents”"),
        ({"knowledge": {"tiers": []}}, "not as a dict"),
    ],
)
def test_a_senseless_setting_gets_a_sentence(settings, message):
    with pytest.raises(bx.InputError, match=message):
        bx.learn(reference_data("heart"), **settings)


def test_equal_settings_are_one_cache_key():
    assert {SearchSettings(score="BDeu"), SearchSettings().replace(score="bdeu", ess=10)} == {
        SearchSettings(score="bdeu")
    }


def test_results_show_users_text_as_text_in_jupyter():
    frame = reference_data("heart").frame.rename(columns={"target": "<b>x</b>"})
    for result in (bx.prepare(frame), bx.learn(frame), bx.compare(frame), bx.bootstrap(frame, resamples=3)):
        assert "&lt;b&gt;x&lt;/b&gt;" in result._repr_html_()
        assert "<b>x" not in result._repr_html_()
