"""Solve the problem on standard input with metric-learn, for benches/itml.rs."""

import json
import sys
import time

import numpy as np
from metric_learn import ITML


def main() -> None:
    """Print the seconds of the fit and each constraint's squared distance."""
    problem = json.load(sys.stdin)
    points = np.array(problem["points"])
    pairs = np.array([points[[i, j]] for i, j, _ in problem["constraints"]])
    signs = np.array([1 if similar else -1 for *_, similar in problem["constraints"]])
    upper, lower, gamma = problem["aim"]
    learner = ITML(gamma=gamma, max_iter=problem["sweeps"], tol=0)
    start = time.perf_counter()
    learner.fit(pairs, signs, bounds=np.array([upper, lower]))
    seconds = time.perf_counter() - start
    json.dump([seconds, (learner.pair_distance(pairs) ** 2).tolist()], sys.stdout)


if __name__ == "__main__":
    main()
