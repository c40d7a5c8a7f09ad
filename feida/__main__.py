from feida.cli import main

main()
