from versus.cli import main

main(prog_name="versus")
