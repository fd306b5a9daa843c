"""Many videos: finding them, planning a run, and the output folder."""
