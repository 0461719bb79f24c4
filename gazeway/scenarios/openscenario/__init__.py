"""ASAM OpenSCENARIO files, translated into the scenario language. docs/openscenario.md says what is covered."""
