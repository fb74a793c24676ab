from testgen.cli import main

main()
