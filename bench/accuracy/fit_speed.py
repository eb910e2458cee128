"""The peer of fit-speed.ts: scikit-learn's Gaussian process with a Matern 5/2 kernel and a length for each column."""

import json
import sys
import time
import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from threadpoolctl import threadpool_limits

# The length of a dimension without effect runs to its bound, as it should.
warnings.simplefilter("ignore", ConvergenceWarning)

data = json.load(sys.stdin)
kernel = ConstantKernel() * Matern([1.0] * len(data["rows"][0]), nu=2.5) + WhiteKernel(0.02)
with threadpool_limits(1):
    start = time.process_time()
    model = GaussianProcessRegressor(kernel).fit(data["rows"], data["targets"])
    seconds = time.process_time() - start
json.dump({"cpuSeconds": seconds, "means": model.predict(data["unseen"]).tolist()}, sys.stdout)
