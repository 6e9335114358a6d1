"""The tables and figures that results give in Python."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import smile_bench as sb
from support import RBF, Centroid, Silent, smile


@pytest.fixture(scope="module")
def results():
    methods = ["nb", "majority", {"name": "bag", "spec": "ob", "sweep": {"size": [2, 3]}}]
    return sb.run(datasets=[RBF, "led(rows=300)"], methods=methods, seeds=[1, 2])


def body(latex):
    return latex[latex.index(r"\toprule") : latex.index(r"\bottomrule")]


def test_chosen_methods_have_the_table_of_an_experiment_with_those_alone(results):
    methods = [{"name": "bag", "spec": "ob", "sweep": {"size": [2, 3]}}, "majority"]
    alone = sb.run(datasets=[RBF, "led(rows=300)"], methods=methods, seeds=[1, 2])
    latex = results.latex(methods=["bag", "majority"])
    assert body(latex) == body(alone.latex())
    assert "Left out of the ranks: nb." in latex
    with pytest.raises(ValueError, match="`methods`: .*did you mean `majority`"):
        results.latex(methods="majorty")


def test_a_diagram_takes_the_methods_of_its_table_and_either_post_hoc_test(results):
    figure = results.diagram(methods=["bag", "majority"], post_hoc="wilcoxon")
    svg = figure._repr_svg_()
    assert "Wilcoxon-Holm" in svg and ">majority<" in svg and ">nb<" not in svg
    assert figure.caption.endswith("Left out of the ranks: nb.")
    with pytest.raises(ValueError, match="post_hoc.*nemenyi or wilcoxon"):
        results.diagram(post_hoc="holm")


def test_the_protocol_and_a_sweeps_figure_are_the_reports(results):
    results.write_report("out")
    assert results.protocol_latex() == Path("out/tables/protocol.tex").read_text()
    assert results.sweep_figure("bag")._repr_svg_() == Path("out/figures/sweep-bag.svg").read_text()
    with pytest.raises(ValueError, match="did you mean `bag`"):
        results.sweep_figure("bags")


def test_curves_that_stay_in_the_folder_give_the_same_table_and_figure():
    grid = {"datasets": "sea(rows=51000)", "methods": "nb", "seeds": range(10), "window": 1}
    held, stored = sb.run(**grid), sb.run(**grid, out="out")
    held.write_report("held")
    assert len(stored.curves) == 510_000 and stored.curves.equals(held.curves)
    for name in ["figures/curves-sea.svg", "curves.parquet"]:
        assert Path("out", name).read_bytes() == Path("held", name).read_bytes()
    loaded = sb.load("out")
    shutil.rmtree("out")
    with pytest.raises(ValueError, match="nb on sea is no longer in"):
        _ = loaded.curves


def test_a_caption_is_text_and_cells_can_be_bare(results):
    latex = results.latex(caption=r"50% of \A_1", deviations=False, ranks=False)
    assert r"\caption{50\% of \textbackslash{}A\_1}" in latex
    assert r"\pm" not in latex and " (" not in body(latex) and r"\textbf" in latex
    assert "deviation" not in results.latex(deviations=False)
    assert "brackets" not in results.latex(ranks=False)


def test_a_ranked_table_takes_the_same_arguments():
    scores = pd.DataFrame({"a": [0.9, 0.8], "b": [0.7, 0.6], "c": [0.5, 0.65]}, index=["x", "y"])
    latex = sb.rank(scores, higher_is_better=True).latex(methods=["c", "b"], caption="Ours")
    assert body(latex) == body(sb.rank(scores[["c", "b"]], higher_is_better=True).latex())
    assert r"\caption{Ours}" in latex and "Left out of the ranks: a." in latex


def test_costs_say_which_methods_are_python_also_in_a_released_folder():
    results = sb.run(datasets=RBF, methods=["nb", Centroid])
    assert list(results.runs["implementation"]) == ["built-in", "Python"]
    for text in [results.summary("cpu_seconds"), sb.rank(results, metric="model_bytes").summary()]:
        assert "[Python]" in text and "built-in: nb." in " ".join(text.split())
    shutil.copytree(Path(__file__).parent / "fixtures/plugin", "old")
    assert list(sb.load("old/results").runs["implementation"]) == ["Python"] * 3
    methods = ["-m", "nb", "-m", "ob(size=2, base=mine)"]
    table = smile("eval", "sea(rows=60)", "--plugin", "old/mine.py", *methods).stdout
    assert [line.split()[-1] for line in table.splitlines()[1:]] == ["built-in", "Python"]


class Counter(Silent):
    def traces(self):
        return {"seen": {"row": [10, 20, 30], "size": [1, 4, 2]}, "notes": {"text": ["a"]}}


def test_a_traces_figure_is_the_reports():
    results = sb.run(datasets=["led(rows=60)", "sea(rows=60)"], methods=["nb", Counter], out="out")
    figure = results.trace_figure("seen", "sea")
    assert figure._repr_svg_() == Path("out/figures/trace-seen-sea.svg").read_text()
    assert (
        "change points" in figure.caption and figure.caption in Path("out/report.html").read_text()
    )
    assert "on led" in results.trace_figure("seen").caption
    for arguments, words in [
        ({"name": "sen"}, "did you mean `seen`"),
        ({"name": "notes"}, "no column `row`"),
        ({"name": "seen", "dataset": "see"}, "did you mean `sea`"),
        ({"name": "seen", "methods": "nb"}, "no run of the chosen"),
    ]:
        with pytest.raises(ValueError, match=words):
            results.trace_figure(**arguments)
