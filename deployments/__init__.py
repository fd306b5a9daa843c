"""Serving the flows, and setting up servers and clusters for them."""

import vidsum.tasks  # noqa: F401  (turns telemetry off before Prefect is imported)
