"""Questions about the `python` site, each with the one page that answers it. Model-written, before any was tried."""

FIRST = {
    "How do I read a spreadsheet saved as comma-separated values?": "library/csv.html",
    "How can I run another program and capture what it prints?": "library/subprocess.html",
    "How do I copy a whole folder with everything in it?": "library/shutil.html",
    "I need a scratch file that is deleted when I am done with it": "library/tempfile.html",
    "How do I shuffle a list or pick an item by chance?": "library/random.html",
    "How can I add up money without rounding errors?": "library/decimal.html",
    "How do I keep each project's installed packages separate?": "tutorial/venv.html",
    "How can I find out which functions make my program slow?": "library/profile.html",
    "How do I step through my code and stop at a certain line?": "library/pdb.html",
    "How do I send an email from a script?": "library/smtplib.html",
    "How can I save an object to disk and load it back later?": "library/pickle.html",
    "How do I generate a password reset token that nobody can guess?": "library/secrets.html",
    "How do I compute the checksum of a file?": "library/hashlib.html",
    "How can I see what changed between two versions of a text?": "library/difflib.html",
    "How do I break a long paragraph into lines of a fixed width?": "library/textwrap.html",
    "How do I replace a real service with a fake one in my tests?": "library/unittest.mock.html",
    "Why is 0.1 plus 0.2 not exactly 0.3?": "tutorial/floatingpoint.html",
    "How do I translate my program's messages into other languages?": "library/gettext.html",
    "How do I split a web address into its host, path and query?": "library/urllib.parse.html",
    "What is the average and the spread of a list of numbers?": "library/statistics.html",
}

# Written after the first had been scored, as a check on that score.
SECOND = {
    "How do I give my script options that can be typed after its name?": "library/argparse.html",
    "How many days are there between two dates?": "library/datetime.html",
    "How do I find all files whose names match a wildcard?": "library/glob.html",
    "How can I ask for a password without showing it on the screen?": "library/getpass.html",
    "How do I keep tables in a single file and query them without a server?": "library/sqlite3.html",
    "How do I make an identifier that is unique across machines?": "library/uuid.html",
    "How can I duplicate a nested list so that changing one leaves the other alone?": "library/copy.html",
    "How do I read settings from an INI file?": "library/configparser.html",
    "How can I use all of my processor's cores?": "library/multiprocessing.html",
    "How do I always get the smallest item out of a growing collection quickly?": "library/heapq.html",
    "How do I get every possible ordering of a few items?": "library/itertools.html",
    "How can I do something when the user presses Ctrl-C or the process is told to stop?": "library/signal.html",
    "How do I open a link in the user's browser?": "library/webbrowser.html",
    "How can I find out where my program's memory is going?": "library/tracemalloc.html",
    "How do I check whether an IP belongs to a subnet?": "library/ipaddress.html",
    "How do I turn binary data into letters that are safe to put in text?": "library/base64.html",
    "How can a child draw shapes on the screen with simple commands?": "library/turtle.html",
    "How do I order a list of records by one field and then another?": "howto/sorting.html",
    "How do I check that the examples in my documentation still work?": "library/doctest.html",
    "How do I define a fixed set of named constants?": "library/enum.html",
}

# Written after the default model had been changed, and before the new one was scored.
THIRD = {
    "How do I unpack a compressed archive that someone made on Windows?": "library/zipfile.html",
    "How do I record warnings and errors to a file while my program runs?": "howto/logging.html",
    "How can I count how often each word appears in a list?": "library/collections.html",
    "How do I remember a function's results so that it need not work them out again?": "library/functools.html",
    "How do I measure which of two small pieces of code is faster?": "library/timeit.html",
    "How do I convert a time from London to Tokyo?": "library/zoneinfo.html",
    "How can I calculate exactly with thirds and quarters?": "library/fractions.html",
    "How do I share the files in a folder over the web quickly?": "library/http.server.html",
    "How do I write a class that only holds fields, without the boilerplate?": "library/dataclasses.html",
    "How can I display a deeply nested dictionary so that it is readable?": "library/pprint.html",
    "How do I pass work safely from one thread to another?": "library/queue.html",
    "How do I find out which operating system my code is running on?": "library/platform.html",
    "How can I call a function in a DLL without writing any C?": "library/ctypes.html",
    "How do I read the messages in my inbox on a mail server?": "library/imaplib.html",
    "How do I make a window with buttons?": "library/tkinter.html",
    "How do I insert an item into a list and keep it in order?": "library/bisect.html",
    "How can I refer to an object without keeping it alive?": "library/weakref.html",
    "How do I run some cleanup just before my program ends?": "library/atexit.html",
    "How do I pull the tags and links out of a web page?": "library/html.parser.html",
    "What should I do so that my program does not crash when something goes wrong?": "tutorial/errors.html",
}

# Written after the ranking had been tuned on all the others. Nothing was tuned on these.
FOURTH = {
    "How do I turn a dictionary into text that a JavaScript program can read?": "library/json.html",
    "How do I find every phone number in a text by its pattern?": "howto/regex.html",
    "How can I make my program wait for a few seconds?": "library/time.html",
    "How do I get the square root or the logarithm of a number?": "library/math.html",
    "How do I print a table of the days in a month?": "library/calendar.html",
    "How can I tell whether two folders hold the same files?": "library/filecmp.html",
    "How do I upload a file to a server with the old file transfer protocol?": "library/ftplib.html",
    "How do I encrypt a network connection and check the server's certificate?": "library/ssl.html",
    "How can I look up the official name of a character such as an emoji?": "library/unicodedata.html",
    "How do I read the samples of a sound recording?": "library/wave.html",
    "How do I guess what kind of content a file has from its extension?": "library/mimetypes.html",
    "How do I say what kind of value each argument should be, so that a checker can verify it?": "library/typing.html",
    "How can I see the low-level instructions that the interpreter runs for my function?": "library/dis.html",
    "How do I bundle my application into one file that can be run?": "library/zipapp.html",
    "How do I force subclasses to implement certain methods?": "library/abc.html",
    "How do I silence the message that a feature is deprecated?": "library/warnings.html",
    "How can I pack integers and floats into bytes with a fixed layout?": "library/struct.html",
    "How do I draw a full-screen text interface in the terminal?": "howto/curses.html",
    "How do I order tasks so that each comes after those it depends on?": "library/graphlib.html",
    "How do I split my code into several files and use one from another?": "tutorial/modules.html",
}

# Ten of the first, asked of the English pages in other languages.
_FIRST_PAGES = list(FIRST.values())[:10]
_GERMAN = [
    "Wie lese ich eine Tabelle, die als kommagetrennte Werte gespeichert ist?",
    "Wie starte ich ein anderes Programm und fange seine Ausgabe ab?",
    "Wie kopiere ich einen ganzen Ordner mit allem, was darin ist?",
    "Ich brauche eine Hilfsdatei, die gelöscht wird, wenn ich fertig bin",
    "Wie mische ich eine Liste oder wähle zufällig ein Element?",
    "Wie addiere ich Geldbeträge ohne Rundungsfehler?",
    "Wie halte ich die installierten Pakete jedes Projekts getrennt?",
    "Wie finde ich heraus, welche Funktionen mein Programm langsam machen?",
    "Wie gehe ich meinen Code schrittweise durch und halte an einer bestimmten Zeile an?",
    "Wie verschicke ich eine E-Mail aus einem Skript?",
]
_UKRAINIAN = [
    "Як прочитати таблицю, збережену як значення, розділені комами?",
    "Як запустити іншу програму й перехопити те, що вона виводить?",
    "Як скопіювати цілу теку з усім її вмістом?",
    "Мені потрібен робочий файл, який видалиться, коли я закінчу",
    "Як перемішати список або вибрати елемент навмання?",
    "Як додавати гроші без помилок округлення?",
    "Як тримати встановлені пакети кожного проєкту окремо?",
    "Як дізнатися, які функції сповільнюють мою програму?",
    "Як виконувати код покроково й зупинитися на певному рядку?",
    "Як надіслати електронного листа зі скрипта?",
]
GERMAN = dict(zip(_GERMAN, _FIRST_PAGES, strict=True))
UKRAINIAN = dict(zip(_UKRAINIAN, _FIRST_PAGES, strict=True))
