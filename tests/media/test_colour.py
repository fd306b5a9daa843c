import numpy as np
import pytest

from vidsum_core.media.colour import HLG, PQ, tone_mapped


@pytest.mark.parametrize(("transfer", "grey_card", "diffuse_white"), [(PQ, 0.38, 0.58), (HLG, 0.38, 0.75)])
def test_reference_levels_land_near_their_standard_range_places(transfer, grey_card, diffuse_white):
    greys = np.repeat([[0], [grey_card], [diffuse_white], [1]], 3, axis=1)
    assert tone_mapped(greys, transfer)[:, 0] == pytest.approx([0, 0.43, 0.89, 0.99], abs=0.02)
