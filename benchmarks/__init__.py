"""Speed, memory and quality, measured against peers in one run. See docs/performance.md."""
