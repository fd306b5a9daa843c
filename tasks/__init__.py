"""Thin Prefect tasks, one per stage, and the link to MLflow."""

import os

from vidsum.tasks.proxies import keep_loopback_direct

# Prefect and MLflow read these when they are imported, and report usage unless told not to.
os.environ.setdefault("DO_NOT_TRACK", "1")
os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")
os.environ.setdefault("PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "false")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
keep_loopback_direct()
