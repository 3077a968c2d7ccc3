"""Telling others what a camera sees: by webhook, and by MQTT with Home Assistant's discovery."""
