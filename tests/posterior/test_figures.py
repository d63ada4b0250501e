import bnexplore as bx
from bnexplore.figures.results.posterior import weightings_figure
from bnexplore.figures.results.posterior_charts import top_dags_figure
from tests.support import reference_data


def test_the_legend_credits_the_data_only_with_directions_that_they_settle():
    data = reference_data("breast_cancer")
    result = bx.posterior(data)
    every_arrow = [key.text for key in top_dags_figure(data, result).legend]
    assert every_arrow == ["Direction in this network; it may be arbitrary"]
    assert not any("arbitrary" in key.text for key in weightings_figure(data, [result]).legend)
