# What a column holds, where its name does not say whose it is: free text,
# types that can hold anything, and the shapes of sampled values.

rules:
  - what: free text
    tag: pii
    heads: [note, comment, remark, memo, body, bio, biography, about me, narrative, free text, freetext, free form, freeform, feedback,
      testimonial, transcript, essay, cover letter, resume, cv, further information, additional information, additional info,
      other information, extra info, special request, review text, message text, answer text, response text, post text, excerpt, cooked,
      personal statement, supporting statement, case history, extra information, extra detail, further detail, additional detail,
      other detail, more information, more detail, supporting information, raw source, describe, reasoning, testimony, prayer request,
      stripped text, stripped html]
  - what: free text
    tag: pii
    heads: [message, content, reason, explanation, justification, rationale, instruction, answer, reply, complaint, summary, observation,
      concern, specify, caption, prompt, snippet]
    unsure: true
    unless: [thing]
  - what: free text
    tag: pii
    heads: [description, subject]
    unsure: true
    unless: [thing, firm, area]
  - what: free text
    tag: pii
    alone: [text, detail, about, raw, review, response, question, history, background, situation, story, other, goal, need]
    unsure: true
    unless: [thing]
  - what: free text
    tag: pii
    alone: [message, content, reason, summary, text, detail]
    in: [authored]
    unsure: true
  - what: free text
    tag: pii
    alone: [title, headline]
    of: [correspondence]
    unsure: true
  - what: data that may be anything
    tag: pii
    heads: [payload, request header, response header, request data, response data, params, old value, new value, prev value, previous value,
      before value, after value, audited change, object change, backtrace, stack trace, last error, custom fields, serialized, traceback,
      object repr, raw request, raw response, raw message, raw file, form data, post data]
    alone: [data, value, headers, variables, modifications, trace, properties, metadata, settings, options, preferences, config,
      configuration, args, arguments, parameters, context, log, output, stdout, stderr, diff, snapshot]
    unsure: true
  - what: a file's name, which a person chose
    tag: pii
    heads: [file name, filename, original name, attachment name, attachment title, upload name, document name, document title, file path,
      filepath, file title, upload path, attachment path, attachment url]
    unless: [software, program]
    outside: [code]
  - what: a file's name, which a person chose
    tag: pii
    alone: [name, title, path, url, key, file, label, slug, location, storage key, storage path]
    of: [upload]
    outside: [code, goods]
  - what: a URL that may hold a password
    tag: pii
    heads: [import url, remote url, clone url, mirror url, proxy url, repository url, repo url, connection url, jdbc url, broker url,
      signing url, payment url, unsubscribe url]
  - what: personal data
    tag: pii contact
    heads: [encrypted pii, personal detail, personal info, personal information, user info, userinfo, id token claim]
  - what: something that the application encrypts
    tag: pii
    words: [encrypted]
  - what: something that the application encrypts
    tag: pii
    heads: [value, data, url, content, text]
    in: [cipher]

# A comment that holds one of these marks its column, unless "no" or "not" comes first.
markers: [pii, phi, personal data, personal information, personally identifiable]

# Free text, and whatever else is not public but has no category, takes one
# from what its table speaks of.
settings:
  - {what: a setting of health care, tag: internal health, in: [health]}
  - {what: a setting of criminal justice, tag: internal demographic_protected, in: [docket]}
  - {what: a record of what someone did, tag: internal behavioral, in: [tracking]}

# A column whose name ends in a word that no list here has, by what its table
# speaks of.
jargon:
  - {what: a patient's record, tag: confidential health, in: [chart], unless: [lookup, goods, firm], holds: [number, flag, enum]}
  - {what: an offender's record, tag: confidential demographic_protected, in: [docket], unless: [lookup], holds: [number, flag, enum]}
  - {what: a record of protected traits, tag: confidential demographic_protected, in: [diversity], unless: [lookup], holds: [number, flag, enum]}
  - {what: a record of pay or means, tag: confidential financial, in: [pay], unless: [lookup], holds: [number]}
  - {what: an employee's record, tag: confidential financial, in: [work], holds: [number], varied: true}

# Any column of a table whose rows are each about one person, unless its name is
# mere "bookkeeping". Here "of" is the person, and "unless" the column's noun.
records:
  - {what: a patient's record, tag: confidential health, in: [chart, body], unless: [money, premises], holds: [number, flag, enum, key]}
  - what: an offender's record
    tag: confidential demographic_protected
    in: [docket]
    unless: [premises]
    holds: [number, flag, enum, key]
  - {what: a record of protected traits, tag: confidential demographic_protected, in: [diversity], holds: [number, flag, enum]}
  - {what: a record of pay or means, tag: confidential financial, in: [pay], unless: [period, firm], holds: [number]}
  - {what: a record of pay or means, tag: confidential financial, in: [terms], of: [hired], unless: [period, firm, lookup], holds: [number]}
  - {what: a record of absence, tag: confidential health, in: [absence], of: [hired], unless: [period, firm], holds: [enum, key]}
  - {what: a check on a person, tag: confidential financial, in: [vetting], unless: [period, firm], holds: [number, flag, enum]}
  - {what: a student's record, tag: confidential behavioral, in: [marks], of: [study], unless: [period, firm], holds: [number, flag, enum]}

# By the name that pg_type gives.
types:
  - {what: an IP address, tag: pii online_identifier, names: [inet, cidr]}
  - {what: a device's identifier, tag: pii online_identifier, names: [macaddr, macaddr8]}
  - {what: a precise place, tag: pii location, names: [point, geometry, geography], unless: [goods, firm, landmark]}
  - {what: a document, tag: pii, names: [json, jsonb, xml, hstore]}
  - {what: the words or meaning of a text, tag: pii, names: [tsvector, tsquery, vector, halfvec, sparsevec]}
  - {what: bytes that may hold anything, tag: pii, names: [bytea], reference: true}
  # Any other type from outside pg_catalog, such as a composite, is pii.
  - {what: a plain value, tag: public, names: [ltree, isbn, isbn13, issn, ean13, upc, semver, cube, seg]}

# The names are those of lib/index/shape. With no "share", one sampled value is enough.
shapes:
  - {what: email addresses, tag: pii contact, names: [email]}
  - {what: phone numbers, tag: pii contact, names: [phone]}
  - {what: IP addresses, tag: pii online_identifier, names: [ip], unless: [version]}
  - {what: identifiers of devices or wallets, tag: pii online_identifier, names: [mac, wallet, user_agent]}
  - {what: bank accounts, tag: pii financial payment_card, names: [iban]}
  - {what: national identifiers, tag: pii government_id, names: [national_id]}
  - {what: secrets, tag: pii credential, names: [password_hash, jwt, api_key, private_key, url_credentials]}
  - {what: documents, tag: pii, names: [document]}

  # A share of ordinary numbers and codes passes these checks by chance.
  - {what: card numbers, tag: pii payment_card, names: [card], among: long_number, share: 0.5}
  - {what: national identifiers, tag: pii government_id, names: [national_number], among: long_number, share: 0.8, distinct: 8}
  - {what: national identifiers, tag: pii government_id, names: [national_code], among: code, share: 0.6}

  # These count only where the name has said nothing.
  - {what: street addresses, tag: pii contact, names: [street_address], share: 0.03, unsure: true, address: true}
  - {what: phone numbers, tag: pii contact, names: [local_phone], share: 0.3, unsure: true}
  - {what: people's names, tag: pii contact, names: [person_name], share: 0.25, distinct: 2, unsure: true, unless: [thing, firm, area]}
  - {what: people's names, tag: pii contact, names: [person_name], share: 0.5, distinct: 8, unsure: true, unless: [thing, area]} # accounts, sellers
  - {what: postcodes, tag: confidential contact, names: [postcode], share: 0.5, unsure: true, address: true}
  - {what: coordinates, tag: pii location, names: [coordinates], share: 0.1, unsure: true, unless: [goods, firm, landmark]}
  - {what: random strings like secrets, tag: pii credential, names: [random], share: 0.5, unsure: true, reference: true, unless: [thing]}
  - {what: digests, tag: pii, names: [hex_digest], share: 0.5, unsure: true, reference: true, unless: [thing]}
