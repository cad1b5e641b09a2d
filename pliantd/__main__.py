from pliantd.cli import main

main(prog_name="pliantd")
