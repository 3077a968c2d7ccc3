"""Trains the silhouette finder on our own renders: python -m training"""
