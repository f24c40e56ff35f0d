"""Two Bayes classifiers of skin colour in three colour spaces, by 5-fold cross-validation.

Give the Skin Segmentation table of Rajen Bhatt and Abhinav Dhall (UCI Machine Learning Repository),
under the header `b,g,r,label`, as an argument or as $SEQPAT_DATA/uci/skin.csv.gz.
"""

import os
import sys
from pathlib import Path

import numpy as np

from seqpat.encoders import SkinModel, table_samples

usual = Path(os.environ.get("SEQPAT_DATA", ""), "uci", "skin.csv.gz")
if not (table := Path(sys.argv[1]) if sys.argv[1:] else usual).is_file():
    sys.exit(__doc__)

colours, is_skin = table_samples(table)
folds = np.random.default_rng(0).permutation(len(colours)) % 5
print(f"Accuracy (%) on {len(colours):,} pixels")
print(" " * 8, "   RGB", "   YIQ", "   HSV")
for method in ("naive", "gaussian"):
    rates = []
    for space in ("rgb", "yiq", "hsv"):
        right = 0
        for held in (folds == fold for fold in range(5)):
            model = SkinModel.fit([(colours[~held], is_skin[~held])], space=space, method=method)
            right += np.sum(model.predict(colours[held]) == is_skin[held])
        rates.append(f"{100 * right / len(colours):6.2f}")
    print(method.ljust(8), *rates)
