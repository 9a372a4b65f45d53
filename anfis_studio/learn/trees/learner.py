"""The methods that build a tree of two-input systems."""

from anfis_studio.core.errors import AnfisError
from anfis_studio.core.text import first_few
from anfis_studio.learn.request import Job
from anfis_studio.learn.trees import growth
from anfis_studio.learn.trees.draft import TreeDraft
from anfis_studio.learn.trees.tables import Tables

_SEARCH_ROWS, _FITTING_ROWS = 2000, 30_000
_TERMS, _MOST_TERMS = 5, 7
NO_CLASSES = "A tree learns quantities, not classes. Use Auto or Readable for classes."


def train(job: Job, max_systems: int, max_terms: int | None, *, aggregate: bool) -> None:
    """One epoch for each system that is added, and one for the last fit."""
    run, rows, terms = job.run, job.rows, min(max_terms or _TERMS, _MOST_TERMS)
    if rows.classify:
        raise AnfisError(NO_CLASSES)
    if terms < 2:
        raise AnfisError("A tree needs two terms or more for each input. Raise 'max_terms'.")
    sample, columns = rows.sample(_SEARCH_ROWS, run.rng), job.skeleton.varying or [0]
    chains = [
        growth.incremental(Tables(sample.x[:-1], y), columns, max_systems, terms, run.poll) for y in sample.y
    ]
    found = [next(chain) for chain in chains]

    def show(fraction: float) -> None:
        if run.left > 1:  # one epoch is kept for the end
            so_far = [growth.aggregated(c, terms, run.poll, quick=True) if aggregate else c for c in found]
            run.record(TreeDraft(job.skeleton, rows, so_far), "Adding systems", fraction, best=True)

    for at, chain in enumerate(chains):
        show(at / len(chains))
        for longer in chain:
            found[at] = longer
            show((at + 0.9 * len(longer.stages) / max_systems) / len(chains))
    if aggregate:
        found = [growth.aggregated(chain, terms, run.poll) for chain in found]
    most = rows.sample(_FITTING_ROWS, run.rng)
    found = [Tables(most.x[:-1], y, each.stages).tuned(20) for each, y in zip(found, most.y, strict=True)]
    used = {source for each in found for stage in each.stages for source in stage.sources}
    if spare := [variable.name for at, variable in enumerate(job.skeleton.inputs) if at not in used]:
        full = any(len(each.stages) >= max_systems for each in found)
        reason = "it has as many systems as it may" if full else "another system gained too little"
        run.notes.append(f"The tree does without {first_few(spare)}: {reason}.")
    run.record(TreeDraft(job.skeleton, rows, found), "Fitting the systems together", best=True)
