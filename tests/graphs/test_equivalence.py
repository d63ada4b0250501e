import numpy as np
import pytest

from bnexplore.graphs.equivalence import cpdag_to_dag, dag_to_cpdag
from tests import naive


def test_there_are_543_dags_and_185_classes_on_four_nodes():
    assert len(naive.all_dags(4)) == 543
    assert len({dag_to_cpdag(dag).tobytes() for dag in naive.all_dags(4)}) == 185


@pytest.mark.parametrize("n", [4, 5])
def test_class_is_the_union_of_its_members_and_leads_back_to_one(n):
    for key, members in naive.all_classes(n).items():
        union = np.any(members, axis=0)
        assert all((dag_to_cpdag(dag) == union).all() for dag in members)
        back = cpdag_to_dag(union)
        assert naive.is_acyclic(back)
        assert naive.class_key(back) == key


def test_knowledge_narrows_a_class_to_the_members_that_obey_it():
    rng = np.random.default_rng(0)
    for members in naive.all_classes(5).values():
        allowed = rng.random((5, 5)) > 0.15
        obeying = [dag for dag in members if not (dag & ~allowed).any()]
        chosen = cpdag_to_dag(np.any(members, axis=0), allowed)
        if obeying:
            assert (dag_to_cpdag(obeying[0], allowed) == np.any(obeying, axis=0)).all()
            assert any((chosen == dag).all() for dag in obeying)
        else:
            assert chosen is None
