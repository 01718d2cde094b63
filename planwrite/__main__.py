from planwrite.cli import main

raise SystemExit(main())
