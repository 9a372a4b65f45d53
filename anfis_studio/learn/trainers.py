"""The function behind each method of the catalogue."""

from collections.abc import Callable
from functools import partial
from typing import Concatenate

from anfis_studio.learn.auto import choice
from anfis_studio.learn.auto.precise import search
from anfis_studio.learn.auto.readable import learner
from anfis_studio.learn.methods import descent, differences, hybrid, lm, matlab, online, quasi_newton, swarm
from anfis_studio.learn.methods.replicated import on_independent_rows
from anfis_studio.learn.request import Job
from anfis_studio.learn.trees import learner as trees
from anfis_studio.learn.words import learner as words
from anfis_studio.optimise.searches import SEARCHES

Trainer = Callable[Concatenate[Job, ...], object]

TRAINERS: dict[str, Trainer] = {
    "auto": choice.train,
    "readable": learner.train,
    "precise": lambda job, **options: search.train(job.skeleton, job.rows, job.run, **options),
    "mamdani": words.train,
    "incremental": partial(trees.train, aggregate=False),
    "aggregated": partial(trees.train, aggregate=True),
    "lm": on_independent_rows(
        lambda job, **_: (
            lm.train(job.objective(), job.run) if job.start.is_plain_sugeno else differences.train(job)
        )
    ),
    "hybrid": on_independent_rows(hybrid.train),
    "matlab": matlab.train,
    "backprop": partial(descent.train, descent.Momentum),
    "adam": partial(descent.train, descent.Adam),
    "bfgs": on_independent_rows(quasi_newton.train),
    "online": online.train,
    **{name: partial(swarm.train, name) for name in SEARCHES},
}

# A method that chooses the rules may also go on from a system of its own kind, keeping its terms linked.
RESUMERS: dict[str, Trainer] = {"readable": learner.resume, "mamdani": words.resume}
