"""What a job may run. Each is called as `task(case, progress=..., **arguments)` and returns a sentence."""

TASKS = {
    "import": "mmcore.workbench.importing:import_task",
    "read_pictures": "mmcore.workbench.picture_text:read_pictures_task",
    "export": "mmcore.workbench.exporting:export_task",
    "link": "mmcore.workbench.linking:link_task",
    "report": "mmcore.views.report:report_task",
    "verify": "mmcore.workbench.verifying:verify_task",
    "score": "mmcore.workbench.score_job:score_task",
    "train": "mmcore.workbench.training:train_task",
    "retrain": "mmcore.workbench.training:retrain_task",
    "experiment": "mmcore.workbench.experiments:experiment_task",
    "study_labels": "mmcore.workbench.mistakes:study_task",
    "false_alarm_words": "mmcore.workbench.false_alarms:explain_task",
    "survey_tags": "mmcore.workbench.communities:survey_task",
    "collect": "mmcore.workbench.collecting:collect_task",
    "map": "mmcore.workbench.maps:map_task",
}
