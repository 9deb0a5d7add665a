"""The classes of English words that the rules tell apart. Verbs are listed by their base form."""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SELF = _set("i we")
MY = _set("my our")
PRONOUNS = SELF | _set("you he she they it")
POSSESSIVES = MY | _set("your his her their its")
ARTICLES = _set("a an the")
DETERMINERS = ARTICLES | POSSESSIVES
VAGUE = _set(
    """that this these those there here it them him me us you they what which who one ones some any
    another other all both each every everyone everything everybody someone something somebody
    anyone anything nobody nothing none no such many most much more lot lots way thing things"""
)
PREPOSITIONS = _set(
    """of in on at to for from with by as about into over under near after before during through
    around between without like than per via until till since within across against"""
)
PARTICLES = _set("up down on off in out away back over through")
COPULAS = _set("am is are was were")
MODALS = _set("will would could should might may must shall gonna wanna gotta")
AUXILIARIES = COPULAS | MODALS | _set("have has had do does did can")
QUESTION_WORDS = _set("what where when who whom whose which why how")
CONJUNCTIONS = _set("and but so because since although though while whereas or plus cause")
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | VAGUE

CHANGE_CUES = _set("now anymore instead nowadays lately henceforth")
NEGATIONS = _set("not never")
# "I don't always" and "I not only" deny nothing.
HEDGES = _set("always usually often only just normally typically generally")
ADVERBS = _set(
    """just really actually also still currently recently finally already usually always often
    mostly mainly normally typically generally officially honestly basically definitely absolutely
    totally completely altogether even roughly only then too again back ever anyway indeed
    apparently lol haha btw fyi please oh well hey hi ok okay yes yeah yep um hmm"""
)
# What follows one of these in its sentence is supposed, wished, reported or remembered.
UNASSERTED = _set(
    """if unless whether suppose supposing imagine assume assuming pretend hypothetically wish hope
    hoping hopefully maybe perhaps someday dream dreamt dreamed said says told tells thinks thought
    almost believes claims claimed heard doubt wonder wondering write translate rewrite rephrase
    proofread example roleplay when whenever sometimes kidding joking accidentally"""
)
# What comes before one of these in its sentence did not last.
UNDOING = _set("reinstalled reopened restarted resubscribed reactivated")
FICTIONS = _set("game story novel book film movie play script scenario world life past theory")
PASSING = _set("today tonight tomorrow yesterday temporarily until till")
PERIODS = _set("day week month year")
TIMES = PERIODS | _set(
    "morning afternoon evening night weekend time spring summer autumn fall winter"
)

# Verbs.
IRREGULAR_PAST = dict(
    pair.split(":")
    for pair in """got:get gotten:get had:have left:leave sold:sell bought:buy gave:give given:give
    broke:break broken:break became:become began:begin took:take taken:take went:go gone:go ran:run
    made:make wrote:write written:write built:build born:bear led:lead held:hold kept:keep won:win
    spent:spend paid:pay lost:lose saw:see seen:see met:meet did:do done:do ate:eat eaten:eat
    drove:drive driven:drive taught:teach slept:sleep grew:grow came:come found:find felt:feel
    caught:catch sent:send flew:fly flown:fly sung:sing drank:drink quit:quit
    knew:know known:know wore:wear rose:rise put:put set:set cut:cut split:split shut:shut hit:hit
    fell:fall fallen:fall tore:tear torn:tear threw:throw thrown:throw stole:steal stolen:steal
    withdrew:withdraw outgrew:outgrow outgrown:outgrow grown:grow risen:rise shrank:shrink
    shrunk:shrink brought:bring laid:lay repaid:repay redid:redo redone:redo rewrote:rewrite
    rewritten:rewrite begun:begin learnt:learn""".split()  # noqa: SIM905
)
LIKING = _set("like love enjoy adore")
DISLIKING = _set("hate dislike detest loathe")
ENDING = _set("quit stop sell cancel ditch scrap abandon uninstall unsubscribe resign leave")
ALTERING = _set(
    """move relocate switch change migrate upgrade downgrade update rename reschedule postpone push
    shift raise increase bump extend lower reduce decrease drop rise put set cut
    shorten trim boost adjust reassign"""
)
# These alter an amount or a time, and otherwise only say where something went.
SHIFTING = _set("move push shift drop put cut")
REPLYING = _set("reply respond answer")
# A lasting tie to the object.
HOLDING = _set(
    """have own use drive ride play learn study take attend subscribe date rent run wear practice
    practise drink eat smoke bank teach stay belong"""
)
# Doing one of these to something new says nothing about the old.
ACCUMULATING = _set(
    "have own play speak eat drink read watch learn take do make go collect wear cook listen visit"
)
# Said of a named thing, each happens once.
ORIGINATING = _set(
    """bear die bury found establish create invent discover write author compose direct produce
    perform record paint design develop build make manufacture publish release educate"""
)
# As passives, these put their subject in one place or one pair of hands.
PLACING = _set("locate situate headquarter marry engage own manage lead head assign host store")
# Talk about the conversation or the speaker's mind, which reports no lasting fact.
MUSING = _set(
    """think know mean guess feel see get need want try look seem sound say tell ask agree believe
    understand remember realize realise appreciate bet plan consider hear find wait let thank mind
    care miss expect intend aim suggest recommend come give help"""
)
VERBS = (
    LIKING | DISLIKING | ENDING | ALTERING | HOLDING | ACCUMULATING | ORIGINATING | PLACING | MUSING
) | _set(
    """live reside base settle work employ join start begin become turn call name prefer keep weigh
    cost earn pay buy adopt delete report break retire end open close meet expire last schedule
    land accept replace swap trade"""
)

# Nouns.
KIN = _set(
    """mother mom mum father dad parents sister brother son daughter wife husband partner girlfriend
    boyfriend fiance fiancee grandma grandmother grandpa grandfather baby dog cat puppy kitten"""
)
KIN_OF_SEVERAL = _set("sister brother son daughter dog cat puppy kitten")
# People have several, so "my friend" twice need not be one friend.
ONE_OF_SEVERAL = _set(
    """friend buddy pal mate colleague coworker co-worker cousin neighbour neighbor classmate aunt
    uncle niece nephew child kid sibling student client customer patient teammate guy"""
)
# Nouns with a single value, whatever that value looks like.
FUNCTIONAL = _set(
    """favourite favorite fave preferred go-to name nickname address email username password handle
    number job title occupation profession major employer nationality timezone hometown"""
)
# Each order has its own number.
LABELS = _set("number id code reference")
TRANSACTIONS = _set(
    "order ticket invoice tracking confirmation booking reservation case claim flight transaction"
)
# "The answer is 4" is about whatever was last discussed.
DISCOURSE = _set(
    """answer question problem issue point thing reason result idea plan goal key trick truth fact
    favorite favourite catch clue difference part one rest total sum output error example step
    option way priority focus concern guess advice hope dream other first second last next"""
)
JOBS = _set(
    """nurse doctor physician surgeon dentist pharmacist therapist vet teacher professor lecturer
    student intern researcher scientist engineer developer programmer tester designer architect
    analyst manager director consultant accountant lawyer attorney paralegal banker recruiter chef
    waiter waitress barista bartender cashier driver pilot mechanic electrician plumber carpenter
    farmer journalist editor librarian officer firefighter assistant technician freelancer"""
)
# Whoever "moved to Monzo for banking" lives where they did.
SERVICES = _set(
    """account accounts banking payments invoices insurance gas electricity energy broadband
    internet email chat notes docs tickets hosting storage backups"""
)
# "We moved to Slack" or "to Marketing" changes nobody's home.
PRODUCTS = _set(
    """android linux ubuntu debian windows mac chrome firefox safari slack teams zoom discord notion
    jira gmail outlook google apple microsoft amazon azure heroku vercel docker kubernetes terraform
    postgres redis kafka python rust go kotlin swift react vue angular django flask vim neovim emacs
    git spotify netflix figma stripe shopify salesforce excel verizon plan step phase chapter
    marketing finance sales engineering operations accounting support terminal gate room"""
)

# Adjectives.
MARITAL = _set("single married engaged divorced separated widowed")
DIETS = _set("vegetarian vegan pescatarian pescetarian omnivore")
COLOURS = _set(
    "black white grey gray red orange yellow green blue purple pink brown silver gold blonde"
)
NATIONALITIES = _set(
    """american canadian mexican brazilian british english irish scottish welsh french german dutch
    italian spanish portuguese swedish polish russian ukrainian greek turkish indian chinese
    japanese korean australian nigerian african asian european jewish muslim christian catholic"""
)
DEGREES = _set("so very pretty quite super kinda rather fairly extremely way such bit little")
MOODS = _set(
    """good great fine bad nice cool okay best better worse worst sure ready glad happy sad sorry
    tired busy free sick ill well hungry cold hot warm late early right wrong able aware afraid home
    here there done gone over off on up down out away new old big small huge long short high low
    slow fast hard easy tough fun cute sweet kind mean smart weird strange crazy funny full empty
    dead broken open close clean dirty loud quiet safe same different true real important awesome
    proud certain familiar alone awake asleep cheap rich strict rude lazy angry upset perfect"""
)
DESCRIPTIONS = DEGREES | MOODS | VAGUE | frozenset(IRREGULAR_PAST)
ADJECTIVE_ENDINGS = ("ing", "ed", "ful", "ous", "ive", "able", "ible", "less", "ish", "ic", "ly")
