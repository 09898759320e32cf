"""Greetings and signatures for the reported figures, all model-written before the rules that they measure.

Do not tune the detector on them. Once it is, move them to leakage_edits.py and write new ones.
"""

OPENINGS = (
    *(
        "Morning Priyanka, ",
        "heya ",
        "Greetings from Porto! ",
        "Dear Accounts Office,\n\n",
        "Well hello. ",
        "Namaste, ",
    ),
    *("Gentlemen, ", "Hi, it's your favourite customer! ", "For the attention of the duty manager:\n"),
    *("Season's greetings everyone! ", "Pardon the interruption, but ", "Hello, hope the week has started well. "),
    *("Moin! ", "Hello, is anybody on shift? ", "yo assistant ", "Evening all. ", "Okay so, ", "Colleagues: "),
    *("Hi, this is Farid writing from Tangier.\n", "Dear Dr. O'Callaghan-Reyes, "),
)
CLOSINGS = (
    *("\n\nWarm wishes,\nSolveig Aune", " Much obliged.", "\n\nGet Outlook for Android", " ~Farid", " thanx a mil"),
    *("\n\nRespectfully,\nJ. de la Cruz", "\n\nNkechi Obi\nOffice Coordinator\nMobile 07700 900318", " Take it easy."),
    *(" Any pointers welcome.", "\nBW\nTess", " Signed, Gus", " Hoping for a quick reply!", " tysm!!", " 🙏🙂"),
    *(
        " Hugs, Nana",
        "\n\nWith gratitude,\nRavi\nNorthwind Ltd.\nravi@northwind.example",
        " Could someone take a look?",
    ),
    *(" cheers in advance", "\n\nSpeak soon\nMarit", "\n\nPlease consider the environment before printing this."),
)
