import sys

if __name__ == "__main__":
    # `python -m` searches the current folder first, where a submission may be called typer.py.
    if not sys.flags.safe_path:
        sys.path.pop(0)
    from autograder.cli import main

    main()
