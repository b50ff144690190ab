"""Words whose full stop does not end a sentence.

Those that are also words, or that often close a sentence (etc.), are left out.
"""

ABBREVIATIONS = {
    "en": (
        "mr mrs ms messrs dr prof rev hon st sr jr gen gov sen rep pres lt col capt sgt maj adm "
        "mt ft ave blvd inc ltd co corp bros dept vs v cf viz approx vol pp ch "
        "jan feb apr jun jul aug sep sept oct nov dec"
    ),
    "de": "dr prof hr fr bzw ca vgl ggf evtl sog inkl nr abs mio mrd str st bd hrsg dipl ing geb zb",
    "es": "sr sra srta sres dr dra prof ud uds vd vds excmo ilmo sto sta av avda pág núm art cap ej dña fr",
    "fr": "mm mme mlle mgr dr prof st ste av cf ex vol chap",
    "it": "sig dott prof avv ing on dr pag cap es",
    "pt": "sr sra srta dr dra prof profa exmo exma eng av pág art cap ex sto sta",
}
