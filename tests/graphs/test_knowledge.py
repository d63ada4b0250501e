import pytest

import bnexplore as bx


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "“a” → “b” is both required and forbidden"),
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, "cycle: “b” → “c” → “a” → “b”"),
        ({"tiers": [["a"], ["b"]], "required": [("b", "a")]}, "“b” → “a” points from tier 2 back to tier 1"),
        (
            {"tiers": [["a"], ["b"]], "required": [("b", "x"), ("x", "a")]},
            "“b” → “x” → “a”.* from tier 2 back to tier 1",
        ),
        ({"tiers": [["a"], ["b", "a"]]}, "“a” is in tiers 1 and 2"),
        ({"forbidden": [("a", "a")]}, "“a” is paired with itself"),
        ({"beliefs": {("a", "b"): 0.9, ("b", "a"): 0.9}}, "“a” and “b”|“b” and “a”"),
        ({"beliefs": {("a", "b"): 1.5}}, "less than 1"),
        ({"tiers": ["a", "b"]}, "tiers"),
        ({"forbiden": []}, "Did you mean “forbidden”"),
    ],
)
def test_contradictions_are_refused_by_name(knowledge, message):
    with pytest.raises(bx.InputError, match=message):
        bx.Knowledge(**knowledge)


def test_constraints_as_matrices():
    known = bx.Knowledge(tiers=[["a"], ["b", "gone"]], required=[("b", "c")], forbidden=[("a", "c")])
    allowed, required, limit = known.constraints(["a", "b", "c"], 4)
    assert allowed.astype(int).tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert required.astype(int).tolist() == [[0, 0, 0], [0, 0, 1], [0, 0, 0]]
    assert limit == 2


def test_more_required_parents_than_the_limit():
    with pytest.raises(bx.InputError, match="“c” has 2 required parents, but the limit is 1"):
        bx.Knowledge(required=[("a", "c"), ("b", "c")]).constraints(["a", "b", "c"], 1)


def test_knowledge_survives_json():
    known = bx.Knowledge(tiers=[["a"], ["b"]], required=[("a", "b")], beliefs={("a", "c"): 0.9})
    assert bx.Knowledge.model_validate_json(known.model_dump_json()) == known
    assert known.precedence(["c", "a"])[1, 0] == 0.9


@pytest.mark.parametrize(
    "settled",
    [
        {"tiers": [["a"], ["x"], ["b"]]},
        {"required": [("a", "b")]},
        {"required": [("a", "x"), ("y", "b")], "tiers": [["x"], ["y"]]},
    ],
)
def test_a_belief_against_tiers_or_required_arcs_is_refused(settled):
    for against in ({("b", "a"): 0.6}, {("a", "b"): 0.1}):
        with pytest.raises(bx.InputError, match="belief that “b” comes before “a” goes against"):
            bx.Knowledge(beliefs=against, **settled)
    assert len(bx.Knowledge(beliefs={("a", "b"): 0.9, ("b", "free"): 0.9}, **settled).beliefs) == 2
    assert not bx.Knowledge(tiers=[["a", "b"]]).puts_first("a", "b")
