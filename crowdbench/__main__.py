from crowdbench.cli import main

main()
