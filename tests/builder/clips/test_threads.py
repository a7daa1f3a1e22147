import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from childes_aligned import open_clips


def test_threads_that_share_clips_each_get_the_right_samples(made, request):
    usual_interval = sys.getswitchinterval()
    request.addfinalizer(lambda: sys.setswitchinterval(usual_interval))
    sys.setswitchinterval(1e-6)
    clips = open_clips(made / "release", media_root=made / "media", split="all")
    wanted = [clip["audio"]["array"] for clip in clips]
    order = np.random.default_rng(0).integers(len(clips), size=300).tolist()
    with ThreadPoolExecutor(8) as threads:
        for index, clip in zip(order, threads.map(clips.__getitem__, order), strict=True):
            assert np.array_equal(clip["audio"]["array"], wanted[index])
