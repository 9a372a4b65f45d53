"""Auto: fit structures of growing size, and keep the one with the best evidence."""

import numpy as np

from anfis_studio.learn.clustering import kmeans
from anfis_studio.learn.frame import Frame
from anfis_studio.learn.methods.lm import descend
from anfis_studio.learn.model.evidence import first_fit
from anfis_studio.learn.model.losses import objective_for
from anfis_studio.learn.model.rows import Rows
from anfis_studio.learn.run import Run
from anfis_studio.learn.structures import broad_widths, cluster_points


def train(frame: Frame, rows: Rows, run: Run, max_rules: int, max_terms: int | None) -> None:
    """Try more and more clusters."""
    columns, best, misses = frame.varying, np.inf, 0
    scales, shifts = np.take(rows.scaling.input_scales, columns), np.take(rows.scaling.input_centres, columns)
    for count in (1, 2, 3, 4, 6, 8, 12, 16):
        centres = kmeans(cluster_points(rows, columns), count, run.rng, run.poll)[:, : len(columns)]
        system = frame.clusters(columns, broad_widths(rows, columns) * scales, centres * scales + shifts)
        path = descend(first_fit(objective_for(system, rows, run.poll)), 40, 2e-3)
        misses += 1
        if path[-1].score < best:
            best, misses = path[-1].score, 0
            for point in path:
                run.record(point.fit, f"Trying {count} rules", count / 16, best=True)
        if misses == 2 or count >= max_rules:
            return
