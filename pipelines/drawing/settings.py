"""The settings of the annotated video, for the diagnostic view."""

from pipelines.config.video import VideoSettings as VideoSettings
