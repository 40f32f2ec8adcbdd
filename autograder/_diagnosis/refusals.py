"""Say what a program needed that the grader refuses or lacks."""

from autograder._records import Need, Refusal

_WANTED = {
    Need.PROCESS: "starts or signals another process, which the grader does not allow",
    Need.NETWORK: "opens a socket, and the grader allows no use of the network",
    Need.PACKAGE: "imports a package that the grader does not have",
    Need.FILE: "uses a file outside its own folder, which the grader does not allow",
    Need.DISK: "needs more disk space than the grader gives it",
    Need.SCREEN: "needs a window or a real terminal, and the grader has neither",
    Need.SYSTEM: "asks the system for something that the grader does not allow",
}


def describe_refusal(refusal: Refusal) -> str:
    name = f" ({refusal.name})" if refusal.name else ""
    return f"{refusal.place or 'The code'} {_WANTED[refusal.need]}{name}."
