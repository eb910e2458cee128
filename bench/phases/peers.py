"""Times numpy's CRBM and hmmlearn's Baum-Welch on one thread, and prints their rows for each second of CPU as JSON.

The one argument is JSON too: the sizes that speed.ts uses for Sonde.
"""

import json
import sys
import time
from typing import Callable

import hmmlearn
import numpy as np
from hmmlearn.hmm import GaussianHMM
from threadpoolctl import threadpool_info, threadpool_limits

Sizes = dict[str, int]
RATE, MOMENTUM = 0.001, 0.4


def rows_per_second(rows: int, repeats: int, work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return rows / min(seconds)


def time_crbm(sizes: Sizes, rng: np.random.Generator) -> float:
    """CD-1 with momentum in float32, with the same saving as Sonde's: one product for both terms of a gradient."""
    columns, hidden, batch = sizes["columns"], sizes["hidden"], sizes["batch"]
    context = sizes["history"] * columns
    readings = rng.standard_normal(sizes["crbmRows"] * columns + context, dtype=np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(readings, context + columns)[::columns]
    shapes = [(columns, hidden), (context, hidden), (context, columns), (hidden,), (columns,)]
    parameters = [0.01 * rng.standard_normal(shape, dtype=np.float32) for shape in shapes]
    velocities = [np.zeros_like(parameter) for parameter in parameters]
    weights, to_hidden, to_visible, hidden_bias, visible_bias = parameters

    def epoch() -> None:
        for picks in rng.permutation(len(windows)).reshape(-1, batch):
            examples = windows[picks]
            past, visible = examples[:, :context], examples[:, context:]
            drive = past @ to_hidden + hidden_bias
            data = 1 / (1 + np.exp(-(drive + visible @ weights)))
            sample = (rng.random(data.shape, dtype=np.float32) < data).astype(np.float32)
            rebuilt = past @ to_visible + visible_bias + sample @ weights.T
            model = 1 / (1 + np.exp(-(drive + rebuilt @ weights)))
            hidden_gap, visible_gap = data - model, visible - rebuilt
            gradients = [
                visible.T @ data - rebuilt.T @ model,
                past.T @ hidden_gap,
                past.T @ visible_gap,
                hidden_gap.sum(axis=0),
                visible_gap.sum(axis=0),
            ]
            for parameter, velocity, gradient in zip(parameters, velocities, gradients):
                velocity *= MOMENTUM
                velocity += RATE / batch * gradient
                parameter += velocity

    return rows_per_second(len(windows), sizes["repeats"], epoch)


def time_baum_welch(sizes: Sizes, covariance: str, rng: np.random.Generator) -> float:
    states, columns, rows, passes = sizes["states"], sizes["columns"], sizes["hmmRows"], sizes["passes"]
    levels = (np.arange(rows) // sizes["visitRows"]) % states
    readings = rng.standard_normal((rows, columns)) + levels[:, None]

    def train() -> None:
        model = GaussianHMM(states, covariance, n_iter=passes, tol=-np.inf, init_params="", implementation="scaling")
        model.startprob_ = np.full(states, 1 / states)
        model.transmat_ = 0.9 * np.eye(states) + 0.1 / states
        model.means_ = np.arange(states)[:, None] * np.ones(columns)
        model.covars_ = np.ones((states, columns)) if covariance == "diag" else np.tile(np.eye(columns), (states, 1, 1))
        model.fit(readings)

    return rows_per_second(rows * passes, sizes["repeats"], train)


def main() -> None:
    sizes: Sizes = json.loads(sys.argv[1])
    rng = np.random.default_rng(1)
    kernels = {pool.get("architecture", "") for pool in threadpool_info() if pool["user_api"] == "blas"}
    with threadpool_limits(1):
        figures = {
            "versions": f"numpy {np.__version__} (BLAS kernel {', '.join(kernels)}), hmmlearn {hmmlearn.__version__}",
            "crbm": time_crbm(sizes, rng),
            "diagonal": time_baum_welch(sizes, "diag", rng),
            "full": time_baum_welch(sizes, "full", rng),
        }
    print(json.dumps(figures))


main()
