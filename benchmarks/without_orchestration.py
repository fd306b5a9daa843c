"""A run's work in a bare process pool, with no Prefect and no Dask: `python -m ... SOURCE OUT STORE`."""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

from vidsum_core.archive.plan import plan_archive
from vidsum_core.base.machine import ThreadBudget, usable_cores
from vidsum_core.runner.work import work_on
from vidsum_core.settings import ArchiveOptions

if __name__ == "__main__":
    options = ArchiveOptions.checked(source=sys.argv[1], out=sys.argv[2], store=sys.argv[3])
    jobs = [replace(job, thread_budget=ThreadBudget(1)) for job in plan_archive(options).jobs]
    with ProcessPoolExecutor(usable_cores()) as pool:
        sys.exit(any(outcome.row.status == "failed" for outcome in list(pool.map(work_on, jobs))))
