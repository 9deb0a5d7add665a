from slm_core.cli import main

main(prog_name="slm-memory")
