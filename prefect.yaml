# Written by `vidsum serve --print-yaml`. To use it:
#   prefect work-pool create vidsum --type process
#   prefect deploy --all
#   prefect worker start --pool vidsum
name: vidsum
pull: []
deployments:
- name: default
  entrypoint: vidsum.flows.summarize.summarize_archive
  schedules: null
  work_pool:
    name: vidsum
- name: default
  entrypoint: vidsum.flows.summarize.make_reel
  schedules: null
  work_pool:
    name: vidsum
- name: default
  entrypoint: vidsum.flows.summarize.extract_features
  schedules: null
  work_pool:
    name: vidsum
- name: default
  entrypoint: vidsum.flows.train.train_model
  schedules: null
  work_pool:
    name: vidsum
- name: default
  entrypoint: vidsum.flows.train.evaluate_model
  schedules: null
  work_pool:
    name: vidsum
- name: default
  entrypoint: vidsum.flows.retrain.retrain
  schedules: null
  concurrency_limit:
    limit: 1
    collision_strategy: CANCEL_NEW
  work_pool:
    name: vidsum
