"""Prefect flows."""

import vidsum.tasks  # noqa: F401  (turns telemetry off before Prefect is imported)
