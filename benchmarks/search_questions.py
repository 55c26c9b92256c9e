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
