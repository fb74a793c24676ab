"""Which of the kernel's code some cases run. `probe.Probe` finds out."""
