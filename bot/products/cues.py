"""How English asks about products. Each cue is searched for in a message's tokens, with "_" where one was named."""

import re
from functools import lru_cache


@lru_cache(256)
def any_of(*forms: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(forms)})(?!\w)")


PRICE = any_of(
    # Not "how much memory".
    r"how much(?! (?!(is|are|r|for|do|does|did|would|will|was|were|it|they|the|that|each|please|pls|now|in"
    r"|money|_|(more|less|extra) (is|are|for|does))\b)\w)",
    r"prices?|priced|pricing|costs?|costing|how (expensive|dear)|the damage|[£$€]( \?|$)",
    r"(go|goes|going|sell|sells|selling|retails?) for",
    r"(sells?|retails?) at|going rate|how many (quid|bucks|dollars|euros)|sets? (me|you) back",
    r"you (charge|charging|asking)|i (pay|be paying) for",
)
EARLIER_PRICE = any_of(
    r"before (the |it was |any )?(sale|discount|reduction|offer|reduced|discounted)|used to (be|cost)|rrp",
    r"(original|full|regular|usual|normal|old|previous|list|was) price|originally|normally|usually|how much was",
    r"on (sale|offer)|in the sale|reduced|discounted|marked down",
    r"(was|were|cost)( the)? (_|it|they|price)( more| more expensive| dearer| higher)? before(?! \w)",
    r"(do|would|will|am) i (be )?sav(e|ing)|(the|much) (discount|saving|reduction)|sale price",
    r"(when|if) (its|it is|theyre|they are) not (on|in the) (sale|offer)",
    r"price( of( the)? _)? (dropped|(gone|come) down)|(dropped|(gone|come) down) in price",
)
ON_SALE = any_of("on (sale|offer)|in the sale|reduced|discounted")
STOCK = any_of(
    "stock|stocked|available|availability|sold out|you (run|ran) out|left(?! hand)|unavailable|discontinued|for sale",
    r"^how many( \?)?$",
)
OUT_OF_STOCK = any_of("out of stock|sold out|you (run|ran) out|unavailable|discontinued")
IN_STOCK = any_of("in stock|available")
HOW_MANY = any_of(r"how many(?! \w+ (does|can|will)\b)")
SELLING = any_of(
    r"(you|u) (still |also |guys )?(have|sell|stock|carry|got|offer|do)|youve got|got (any|an?)",
    r"is there an?|are there|^any|looking for|im after|(i|we) (need|want)|^need|^want|show me|list",
    r"(can|could) i (still )?(buy|get|order)|recommend|suggest",
    r"(searching|shopping|hunting) for|(hoping|trying) to (buy|find|get)",
)
ANYTHING = any_of("anything|something|things?|items?|products?|stuff|gifts?|presents?|ones?|what can i (get|buy)")
OPTIONS = any_of(r"comes? in|options|variants|versions|choices|(bigger|smaller|larger)( \w+)? (_|one|size|version)")
# "Is it available in red?" asks about variants, and "is it available in Leeds?" does not.
OPTION_VALUE = re.compile(
    r"black|white|gr[ae]y|red|blue|green|yellow|orange|purple|pink|brown|beige|cream|navy|teal|gold|silver"
    r"|x*[sml]|small|medium|large|big|\d.*|dark|light|plain"
)
FOR = any_of(r"_ for (the |an? |my )?_|_ .*\bfor (it|this|that)")
OTHERS = any_of("other|besides|apart|else|than")
EXCLUDING = any_of(
    r"(not|isnt|arent|doesnt|dont|cant)(?! (really )?(know|sure|mind|matter|care|fussed|decide|find))",
    "no(?! (object|idea|worries|problem|rush|,))|non|without|except|excluding|other than|apart from|besides",
    r"nothing|anything but|hates?|dislikes?|avoid\w*",
)
# The product or property that follows is the one that is not wanted.
UNWANTED = any_of(
    r"(that|which|thats) (isnt|arent|doesnt|dont|((is|are|does|do) )?not)",
    r"(not|non|except|excluding|other than|apart from|(dont|doesnt) (want|like))( the| an?)? _",
)
# A clause with one of these is a condition, though it asks nothing.
DEMANDING = any_of(
    r"must|(has|have|needs?|got) to (be|have)|should (be|have)|prefer\w*|ideally|(needs?|wants?) (it|something|one)",
    r"(^|_ )(with|including|plus) \w+|^(for an?|in(?! (your|the|my|that) )) \w+",
    r"only (wears?|likes?|wants?|eats?|drinks?)|vegan|vegetarian|allerg\w+|intolerant|co?eliac|\w+free",
)
COMPARE = any_of("compared?|comparison|differences?|differ|vs|versus")
FITS = any_of(
    r"fits?|compatible|(works?|go|goes|use|used)( _| it)? (with|on)|(put|mount|attach) (an? |the )?_ (on|to)",
    r"suitable for|accessor(y|ies)|spares",
)
REPLACED = any_of("replaced|replaces|successor|superseded|newer (model|version|one)|replacement for")
DESCRIBE = any_of(
    r"tell me( more)? about|describe|(info|information|details|more) (on|about)",
    r"^what(s| is| are) (the |an? )?_( like)?( \?)?$",
)
PROCEDURE = any_of(
    r"how (do|can|should|would|could) (i|we|you|one)|how (to|often|come)|why|what (do|should|can) i do",
    r"what (if|happens)|wont|not working|stopped|broken?|faulty|damaged|my _|i (bought|ordered|received)",
    r"do i need|where (can|do) i|are you (available|open)",
)
INTERNAL = any_of(
    r"costs? (you|the shop|to (make|produce))|(you|shop) (pay|paid|buy|make on)|your costs?|unit cost|cost per item",
    r"(cost|trade|buying|purchase) price|margins?|mark ?up|profit|suppl(ier|iers|ies)|vendor|wholesale|internal",
)
# The shop's policies, rather than its products.
POLICY = any_of(
    r"deliver\w*|ship(s|ped|ping)?|postage|post|collect(ed)?|returns?|refunds?|exchange|cancel\w*",
    r"(?<!to )(?<!\bi )(?<!still )orders?|pay(?! for)|payments?|financ\w+|vouchers?|coupons?|vat|tax|match",
    r"opening|account|hire|rent\w*|repairs?|insur\w+",
)
PRONOUN = any_of(
    r"it(?! (take|takes|possible|true|ok|okay|cost to|free to)\b)|its|they|them|their|these|those|both",
    r"(this|that) (one|product|item|model)|(is|does|for|about|of|would|will) (this|that)",
)
CARRYING_ON = any_of("^((and|so|ok|but) )*(and|what about|how about|same for|actually|no|sorry|i meant?)")
REFINING = any_of(r"^(and |ok )?((do|have) you (have|got) |got |are there )?any( of (them|those|these))? (in|with)")
QUESTION = any_of(
    "^((and|but|so) )?(what|whats|which|how|who|where|when|is|are|does|do|can|will|any|have|has|got)",
    "¤|stock|available",
)
# Words that are part of asking, but too ordinary to end a product's name.
FILLING = any_of(
    "discontinued|unavailable|gifts?|presents?|(to|i|still) order|loves?|these days|nowadays|at present|(al)?together",
    "in total|(?<=price )(range|tag)|real|genuine|exact|current|mate|guys|folks|atm|rn|btw|lol|tho|though|anyway",
    "any (chance|idea)|happen to|by the way|out of (interest|curiosity)|curious|(quick )?question|kindly|possibly",
    r"whether|wondered|(?<=get )hold(?= of)|afford|(?<=i )(pick|choose)|(?<=price )wise|(?<=a )pair(?= of _)",
    r"(?<=cost )[\d.]+(?=( \?)?$)|bother|fyi|basically|literally",
    "recommend|suggest|searching|shopping|hunting|hoping|trying|checking|confirm|remind",
    "help(?= me)|(?<=you )(run|ran)(?= out)",
    "(?<=i )(think|fancy|spotted|noticed)|ive seen|keen|eyeing|considering|maybe|perhaps|yet|anymore|cheers",
    r"prefer\w*|ideally|approx\w*|overall",
    "spend|called|named|listed|ready(?= to (buy|order))|asap|(good|decent)(?= _)|the (name|range) of",
    "(?<=_ )not(?= in stock| available)|(?<=it )not(?= in stock| available)",
    r"r|runs?( me)?(?=( \?)?$)|^(cool|sweet|great|hm+|wow|perfect|awesome|alright|brilliant|ah|cheers|fine)(?= [,.!])",
)

ORDINALS = {
    word: position
    for position, words in enumerate(
        ["last latter", "first 1st former 1", "second 2nd 2", "third 3rd 3", "fourth 4th 4", "fifth", "sixth"], -1
    )
    for word in words.split()
}
ORDINAL = re.compile(
    rf"(?:\b(?:the|that|number|option) |^(?=\d?[a-z]))({'|'.join(ORDINALS)}|other|middle)"
    r"(?= [^a-z0-9]|$| (?:one|is|in|costs?|come|have|weigh|made|and|or|please)\b)"
)

# The comparative and superlative, whether more is meant, and what of. With nothing, the question must say.
DEGREES = [
    ("cheaper|less expensive|costs? less", "cheapest|least expensive|costs? (?:the )?least", False, "price"),
    ("less costly", "least costly|least i can spend", False, "price"),
    ("(?:is|be) less(?! [a-z])|less money|better (?:deal|price)", "best (?:deal|price)", False, "price"),
    ("(?:is|be) more(?! [a-z])|more money", "most money", True, "price"),
    ("more affordable|lower priced?|less pricey", "most affordable|lowest priced?|least pricey", False, "price"),
    ("dearer|more expensive|costs? more", "dearest|most expensive|costs? (?:the )?most", True, "price"),
    ("pricier|higher priced?", "priciest|highest priced?", True, "price"),
    ("lighter|weighs? less", "lightest|weighs? (?:the )?least", False, "weight"),
    ("heavier|weighs? more", "heaviest|weighs? (?:the )?most", True, "weight"),
    ("taller", "tallest", True, "height"),
    ("wider", "widest", True, "width"),
    ("narrower", "narrowest", False, "width"),
    ("faster", "fastest", True, "speed"),
    ("quieter", "quietest", False, "noise"),
    ("further|farther", "furthest|farthest", True, "range"),
    ("longer", "longest", True, "length"),
    ("shorter", "shortest", False, "length"),
    ("bigger|larger", "biggest|largest", True, "size"),
    ("smaller", "smallest", False, "size"),
    ("holds? more", "holds? (?:the )?most", True, "capacity"),
    ("higher|(?:has|have|with|is|are) more", "highest|most(?= [a-z])", True, ""),
    ("lower|(?:has|have|with) less", "lowest|(?:the|has) least|fewest", False, ""),
]
