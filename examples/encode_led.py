"""Four classifiers on faulty LED digits, with and without PCA, beside the best possible rate."""

import numpy as np
from matplotlib import pyplot
from sklearn.decomposition import PCA
from threadpoolctl import threadpool_limits

import seqpat
from seqpat.classifiers import Classifier
from seqpat.encoders import generate_led

threadpool_limits(1)  # on matrices this small, threads only wait for each other

FAULTS, SEEDS = (0.1, 0.2, 0.3), 5
METHODS = {
    "1-NN": {"method": "knn", "k": 1},
    "network": {"method": "network", "hidden": 12},
    "tree": {"method": "tree"},
    "Bayes": {"method": "bayes"},
}


def digits(count, fault, seed):
    """The generator takes the ten digits in turn."""
    return generate_led(count, fault=fault, seed=seed), np.arange(count) % 10


def accuracy(fault, seed, **options):
    (train, known), (test, truth) = digits(1000, fault, 2 * seed), digits(200, fault, 2 * seed + 1)
    model = Classifier(train, known, calibrate=False, seed=seed, **options)
    return 100 * np.mean(model.predict(test) == truth)


def optimal(fault):
    """Faults are independent, so no rule beats taking the nearest faultless digit."""
    test, truth = digits(100_000, fault, 1000)
    return 100 * np.mean(seqpat.distances(test, generate_led(10)).argmin(axis=1) == truth)


print(f"Accuracy (%) on 200 digits after training on 1,000: mean and deviation of {SEEDS} seeds")
print(" " * 16, *(f"p = {fault}".rjust(11) for fault in FAULTS))
for name, options in METHODS.items():
    for pca in (None, 10):
        runs = [[accuracy(p, seed, pca=pca, **options) for seed in range(SEEDS)] for p in FAULTS]
        cells = (f"{np.mean(run):6.1f} ±{np.std(run, ddof=1):3.1f}" for run in runs)
        print((f"{name}, PCA {pca}" if pca else name).ljust(16), *cells)
print("Bayes-optimal".ljust(16), *(f"{optimal(fault):6.1f}".ljust(11) for fault in FAULTS))

figure, panels = pyplot.subplots(1, 3, figsize=(12, 4.2), subplot_kw={"projection": "3d"})
for fault, ax in zip(FAULTS, panels, strict=True):
    train, known = digits(1000, fault, 0)
    components = PCA(3).fit_transform(train.codes.reshape(-1, 35))
    dots = ax.scatter(*components.T, c=known, cmap="tab10", s=7, depthshade=False)
    ax.set(title=f"p = {fault}", xlabel="PC 1", ylabel="PC 2", zlabel="PC 3")
    ax.locator_params(nbins=4)
figure.legend(*dots.legend_elements(), title="digit", loc="center left", frameon=False)
figure.subplots_adjust(left=0.06, right=0.95, bottom=0.06, top=0.95)
figure.savefig("led_components.png", dpi=150)
