"""Every interface's speed, beside the peer and the codec's limit: python -m benchmarks.speed"""
