"""Handing out videos to workers, with a watchdog and progress."""
