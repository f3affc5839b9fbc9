"""Internal: scenarios, position suites, expectations and the conformance probe."""
