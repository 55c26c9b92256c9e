"""The words and signs around a price. Each table maps a meaning to a pattern."""

# Codes that are also common words or names (ALL, AMD, PHP, TOP, TRY) are left out.
CODES = (
    "AED|ARS|AUD|AZN|BDT|BGN|BRL|BYN|CAD|CHF|CLP|CNY|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|KES|KRW|KZT|LKR|MDL"
    "|MXN|MYR|NGN|NOK|NZD|PKR|PLN|QAR|RON|RSD|RUB|SAR|SEK|SGD|THB|TWD|UAH|USD|VND|ZAR"
)
# They stand before or after an amount.
SIGNS = {
    "USD": r"U\.?S\.?[ \t-]?\$",
    "CAD": r"(?:C|CA|CAD|CDN)\$",
    "AUD": r"(?:A|AU|AUD)\$",
    "NZD": r"NZ\$",
    "HKD": r"HK\$",
    "SGD": r"SG?\$",
    "TWD": r"NT\$",
    "MXN": r"MX\$",
    "BRL": r"R\$",
    "CNY": "CN¥|RMB",
    "EUR": "€",
    "GBP": "£",
    "UAH": "₴",
    "INR": "₹",
    "RUB": "₽",
    "KRW": "₩",
    "TRY": "₺",
    "ILS": "₪",
    "PHP": "₱",
    "NGN": "₦",
    "THB": "฿",
    "VND": "₫",
    "KZT": "₸",
    "GEL": "₾",
    "dollar": r"\$",
    "yen": "[¥￥]",
}
SIGN_ENDS = "$€£₴₹₽₩₺₪₱₦฿₫₸₾¥￥"
# They stand only before it.
PREFIXES = {"rupee": r"Rs\.?", "IDR": r"Rp\.?", "MYR": "RM", "franc": r"S?Fr\.", "krone": r"kr\.?"}
# They stand only after it, in any case: "Euro 2024" is no price. "Pounds" alone is as often a weight.
NAMES = {
    "USD": r"usd|u\.?s\.?[ -]dollars?|дол(?:ар(?:|и|а|ів)|л?\.?|лар(?:а|ов)?) США|у\. ?о\.",
    "CAD": "canadian dollars?",
    "AUD": "australian dollars?",
    "HKD": "hong kong dollars?",
    "NZD": "new zealand dollars?",
    "SGD": "singapore dollars?",
    "dollar": r"dollars?|долар(?:и|а|ів)?|доллар(?:а|ов)?|долл?\.",
    "EUR": "euros?|eur|євро|евро",
    "UAH": "грн|uah|грив(?:ень|ні|ня|ню|ен|ны|на)|hryvni?as?",
    "GBP": "gbp|pounds? sterling|british pounds?|britischen? pfund|pfund sterling|фунт(?:и|ів)? стерлінгів",
    "CHF": "(?:schweizer )?franken|swiss francs?",
    "PLN": "zł|zlotys?|злотих",
    "CZK": "kč",
    "RUB": "руб(?:л(?:ь|я|ей|і|ів))?|ro?ubles?|rubel",
    "JPY": "yen|円|єн",
    "CNY": "yuan|元|юанів",
    "cent": "¢|cents?",
    "rupee": "rupees?",
    "krone": "kr|kron(?:or|er|en)",
}
_EURO_AREA = "AT BE CY DE EE ES FI FR GR HR IE IT LT LU LV MT NL PT SI SK"
# What several countries share: each one's currency, and under "" that of any other.
SHARED = {
    "dollar": {"": "USD"} | {code[:2]: code for code in "ARS AUD CAD CLP COP HKD MXN NZD SGD TWD".split()},  # noqa: SIM905
    "cent": {"": "USD", "AU": "AUD", "CA": "CAD", "NZ": "NZD"} | dict.fromkeys(_EURO_AREA.split(), "EUR"),
    "yen": {"": "JPY", "CN": "CNY"},
    "rupee": {"": "INR", "PK": "PKR", "LK": "LKR", "NP": "NPR"},
    "krone": {"SE": "SEK", "NO": "NOK", "DK": "DKK", "IS": "ISK"},
    "franc": {"CH": "CHF", "LI": "CHF"},
}

SCALES = {
    10**3: r"k|к|thousand|tsd\.?|tausend|т[иы]с(?:яч[аіи]?|\.)?",
    10**5: "lakhs?(?! crore)",
    10**6: r"millions?|millionen|mio\.?|mill?\.?|mln|mn|млн\.?|мільйон(?:и|а|ів)?|миллион(?:а|ов)?",
    10**7: "crores?|cr",
    10**9: r"billions?|bn|bln|mrd\.?|milliarden?|млрд\.?|мільярд(?:и|а|ів)?|миллиард(?:а|ов)?",
    10**12: r"lakh crores?|trillions?|tn|trn|billionen|bio\.|трлн\.?",
}
SHORT_SCALES = {10**6: "mm?", 10**9: "b", 10**12: "t"}  # only where they touch the amount

PER = r"/ ?|-(?:an?|per)-|(?:per|an?|each|every|pro|im|am|je|die|на|за|в|у) "
UNITS = {
    "hour": "hour|hr|h|stunde|std|годин[ау]|год|час",
    "day": "day|tag|день|добу|доба|сутки",
    "night": "night|nacht|ніч",
    "week": "week|wk|woche|тиждень|тижд?|неделю",
    "month": "month|mo|mth|monat|mon|місяць|міс|месяц|мес",
    "quarter": "quarter|quartal|квартал",
    "year": "year|yr|annum|jahr|рік",
}
ADVERBS = {
    "hour": r"hourly|p/h|stündlich|погодинно",
    "day": "daily|täglich|щодня|щоденно",
    "week": "weekly|pw|wöchentlich|щотижня",
    "month": r"monthly|pcm|p/m|p\. ?m\.|monatlich|mtl\.?|щомісяця|щомісячно",
    "quarter": "quarterly|vierteljährlich|щокварталу",
    "year": r"annually|yearly|p\. ?a\.?|pa|jährlich|щороку|щорічно",
}
# They stand before the price, as in "annual salary: $50,000".
_PAY = "(?:base )?(?:salary|pay|rate|wage|fee|rent|price|cost|income)"
HEADINGS = {
    "hour": f"hourly {_PAY}|stunden(?:lohn|satz)|погодинна (?:оплата|ставка)",
    "day": f"(?:daily|day) {_PAY}|tagessatz",
    "week": f"weekly {_PAY}",
    "month": f"monthly {_PAY}|monatlich|mtl\\.|(?:brutto)?monats(?:gehalt|miete|beitrag|lohn)"
    "|щомісяця|(?:що)?місячн\\w+ \\w+",
    "year": f"(?:annual|yearly) {_PAY}|jährlich|(?:brutto)?jahres(?:brutto)?(?:gehalt|beitrag|gebühr)"
    "|щороку|(?:що)?річн\\w+ \\w+",
}
TAX = "gross|net|brutto|netto|warm|kalt|брутто|нетто|чистими"
CENTS = "коп(?:ійок|ійки|ійка)?|cents?"

FROM = "from|von|ab|від|от"
BETWEEN = "between|zwischen|між"
CHANGED_FROM = "з|із|зі|с"
UP_TO = "up to|bis zu|до"
TO = "to|bis(?: zu)?|до"
AND = "and|und|і|та|й"
# After these, "from $30 to $50" is an old price and a new one.
CHANGES = (
    r"r[io]sen?|rises|rising|raised?|increased?|jump(?:ed)?|climbed|grew|grown|went|up|hiked?|doubled|soared"
    r"|зр[іо]с\w*|підвищ\w+|збільш\w+|подорожча\w+"
)
