# Names that say who someone is, or how to reach them. docs/sb-tag.md explains
# the fields of a rule.

rules:
  - what: a person's name
    tag: pii contact
    words: [first name, last name, middle name, given name, family name, maiden name, birth name, christian name, middle initial,
      name first, name last, name middle, name given, name family, mname, patronymic, patronym, geburtsname, rufname, tussenvoegsel,
      nom famille, nom of famille, nom usage, real name, preferred name, chosen name, known as, also known as, aka, next of kin,
      emergency contact, contact person, head of household, name on card, name prefix, name suffix, name social, banking name, married name,
      name in full, person to be contacted, person to contact, name on account, email greeting, postal greeting, voorvoegsel,
      name pronunciation, opposing party, adverse party, furigana, sortable name, certificate name, name on certificate, name on passport,
      name on license, signed name, typed name, printed name, your name]
  - what: a person's name
    tag: pii contact
    heads: [name, nickname, nick name, nick, alias, initials, signature]
    of: [person, party, reachable]
  - what: a person's name
    tag: pii contact
    heads: [full name, name completo, name complet, nickname, nick name]
    unless: [thing, firm, area]
  - what: a person's name
    tag: pii contact
    alone: [full name]
    unless: [goods, firm, area, lookup]
  - what: a person's name
    tag: pii contact
    heads: [address name, parent name, partner name, family member]
    in: [person, party, address]
  - what: a person's name
    tag: pii contact
    alone: [display name]
    in: [handle]
    unless: [thing, machine, signin, mail]
  - what: a person's name
    tag: pii contact
    ends: [first, last, middle, given, mi]
    of: [person]
  - what: a person's name
    tag: pii contact
    heads: [tenant name, tenant]
    in: [tenancy]
    reference: true
  - what: a person's name
    tag: pii contact
    alone: [name]
    of: [signed]
  - what: a person's name
    tag: pii contact
    alone: [name]
    in: [signed_form]
  - what: a person, named in text
    tag: pii contact
    alone: [principal, head, dean, director]
    of: [premises]
    reference: true
  - what: a person, named in text
    tag: pii contact
    ends: [$named]
    reference: true
  - what: a person, named in text
    tag: pii
    ends: [by]
    reference: true
  - what: the name of an account that may be one person's
    tag: pii contact
    alone: [name, full name, title, slug, handle, subdomain, path]
    in: [personal_account]
  - what: a form of address
    tag: internal contact
    holds: [enum]
    ends: [salutation, honorific, civility, prefix, suffix]
    of: [person]
  - what: a form of address
    tag: internal contact
    holds: [enum]
    alone: [salutation, suffix]
    in: [person, dossier]
  - what: a form of address
    tag: internal contact
    holds: [enum, number]
    alone: [title, formal title]
    of: [person]
    outside: [work, trade]

  - what: an email address
    tag: pii contact
    words: [email, e mail, email address, mail address, mailto, reply to, upn, user principal name]
    heads: [mail, mailbox]
  - what: an email address
    tag: pii contact
    alone: [email id, mail id]
    reference: true
  - what: a sender or recipient
    tag: pii contact
    alone: [from, to, cc, bcc, src, dst, destination]
    in: [mail]
  - what: a sender or recipient
    tag: pii contact
    heads: [from number, to number, mail from, mail to, sent to, sent from, calling number, called number, caller number, dialed number,
      caller id, bcc, clid, cnum, cnam, calling station id, called station id, calling party, called party, ani, dnis, recipient number,
      sender number, destination number]
  - what: a phone number
    tag: pii contact
    holds: [number]
    unless: [premises]
    words: [phone, phone number, phone day, mobile number, cell number, contact number, cellphone, cell phone, mobile phone, landline,
      msisdn, fax, telefax, whatsapp number, sms number, ph number]
    heads: [mobile, mob, mobil, pager, whatsapp]
  - what: a phone number
    tag: pii contact
    holds: [number]
    heads: [cell, handy, portable, gsm, extension]
    of: [person, party]
  - what: a phone number
    tag: pii contact
    heads: [home number, work number, office number, daytime number, evening number, emergency number]
    in: [person, party]
  - what: contact details
    tag: pii contact
    heads: [contact detail, contact info, contact information, contact data, contact value, vcard]

  - what: a street address
    tag: pii contact
    words: [street, street name, address line, street address, house name, po box, pobox, postfach, thoroughfare, postbox, post box,
      care of]
    heads: [address, residence, domicile]
    unless: [machine]
    address: true
  - what: a street address
    tag: pii contact
    holds: [number]
    heads: [house number, house number suffix, street number, building number, flat number, apartment number, door number, hausnummer,
      huisnummer, huisnummertoevoeging, huisletter, civico, uprn, apartment, apt number]
    address: true
  - what: a street address
    tag: pii contact
    holds: [number]
    alone: [house, apartment, apt, flat, suite, building, premise, road, complemento, landmark, floor, lane, unit number, building name,
      sub building, apt suite, entrance, staircase]
    in: [address]
    address: true
  - what: a street address
    tag: pii contact
    alone: [billing full, shipping full, bill to, ship to, deliver to]
  - what: a postcode
    tag: confidential contact
    holds: [number]
    words: [postcode, post code, postal code, zip code, zip plus, zip suffix, code postal, code pocztowy, census tract, census block, lsoa]
    heads: [zip, postal]
    unless: [goods]
    address: true
  - what: a postcode
    tag: confidential contact
    holds: [number]
    heads: [pin code, pin, cap, cp]
    in: [address]
    unless: [person, card, signin]
  - what: a postcode
    tag: confidential contact
    alone: [cap, cp]
    of: [person]
  - what: a city or country
    tag: internal contact
    holds: [enum]
    heads: [city, city name, town, hometown, country, country name, county, province, suburb, locality, municipality, borough, village,
      bairro, bundesland, provincia, prefecture, taluk, tehsil, voivodeship, panchayat, mandal, parish, barangay, colonia, colony, nation]
    unless: [goods]
    address: true
  - what: a part of an address
    tag: internal contact
    holds: [enum]
    heads: [state, state name, region, region name, district, neighborhood, neighbourhood, estado, uf, ort, land, plaats, canton]
    of: [address, party, person, reachable]
    in: [address]
    address: true
  - what: a part of an address
    tag: internal contact
    holds: [enum]
    alone: [state, region, district, zone, ward, estado, uf, ort, land, plaats]
    in: [address]
    unless: [thing]
    address: true

  - what: where a visitor is
    tag: internal contact
    alone: [region, region name, subdivision]
    of: [analytics]
    in: [address]

  - what: a precise place
    tag: pii location
    holds: [number]
    words: [latitude, longitude, latlong, gps, geolocation, geo location, geohash, geopoint, geo point, polyline, gpx, plus code,
      what three word, last known location, home location]
    heads: [coordinate, coord, easting, northing, geocode]
    unless: [goods, firm, landmark]
    address: true
  - what: a precise place
    tag: pii location
    holds: [number]
    alone: [long]
    in: [address]
    unless: [goods, firm, landmark]
    address: true
  - what: a precise place
    tag: pii location
    holds: [number]
    alone: [x, y]
    of: [area]
    in: [person, authored]
  - what: where a person is
    tag: confidential location
    heads: [location, whereabouts, geography, cell id, cell tower]
    of: [person]
  - what: where a person is seen or held
    tag: internal location
    holds: [enum]
    heads: [location, location name, ward, bed, prison, prison id, prison name, cell]
    in: [health, justice]
    reference: true

  - what: a user name
    tag: pii online_identifier
    words: [username, user name, login name, screen name, logon name, gamertag, sam account name, uname, pseudonym, pseudo, whodunnit,
      netid, eppn, samaccountname, sip address]
    heads: [login, logon, user login, user handle, nicename, distinguished name, extern uid]
  - what: a user name
    tag: pii online_identifier
    heads: [handle, slug, login id, website, website url, web, homepage, uid, messenger id, im, social url, blog url, blog, portfolio url,
      personal url, identity url]
    of: [person]
  - what: an account on another service
    tag: pii online_identifier
    heads: [skype, twitter, facebook, linkedin, linked in, instagram, tiktok, snapchat, telegram, wechat, discord, mastodon, google plus,
      icq, jabber, xing, orcid, skype id, skype name, twitter id, twitter handle, twitter url, facebook id, facebook url, linkedin id,
      linkedin url, linked in url, instagram handle, instagram url, telegram id, discord id, google id, apple id, github login, profile url,
      profile link, author url, user url, steam id, slack id, slack user id, line id, viber, signal number, gravatar id, gravatar hash,
      github, github url, gitlab url, youtube, youtube url, youtube channel, bluesky, bluesky handle, threads handle, tiktok handle,
      pinterest, reddit, twitch, weibo, vk, matrix id, zoom id, venmo, cashapp, zelle, paypal account, paypal id, paypal payer id,
      vanity url]
  - what: an account on another service
    tag: pii online_identifier
    heads: [social network, social media, social profile, federated user id, external user id, provider user id, provider uid, external uid,
      remote user id, sso id, saml id, oidc id, openid, ldap dn, dn, sign in id, sign in uid, login uid, onelogin uid, auth uid,
      external auth id, google uid, facebook uid, cognito id, okta id, oauth user id, github id, provider account id, open id sub,
      openid sub, oidc sub]
    reference: true
  - what: an account on another service
    tag: pii online_identifier
    alone: [uid, sub, subject, provider key]
    in: [federation]
    unless: [thing]
    reference: true
  - what: an account on another service
    tag: pii online_identifier
    alone: [account id]
    of: [firm]
    in: [federation]
    reference: true
  - what: an account on another service
    tag: pii online_identifier
    holds: [number]
    heads: [uid, sub, subject, subject id, user id, user uuid, user key, person id, profile id, member id, unique id, name id, nameid, oid,
      object id, handle, username]
    of: [idp]
    qualified: true
    reference: true
  - what: an account on another service
    tag: pii online_identifier
    holds: [number, uuid]
    heads: [id, uuid, guid, account id, account]
    of: [idp]
    qualified: true
    in: [person, federation]
  - what: an account on another service
    tag: pii online_identifier
    alone: [provider id, provider subject, provider user, remote id, unique id, unique identifier, subject id, name id, nameid, external id,
      external key, identity id, identity url, claimed id, login id]
    of: [login]
    reference: true
  - what: an account on another service
    tag: pii online_identifier
    holds: [uuid]
    heads: [auth id, auth user id, auth sub, login id, login sub, signin id]
    of: [person, reachable]
    in: [person]
  - what: what an identity provider answered about a person
    tag: pii contact online_identifier
    heads: [response, response body, payload, claim, assertion, profile, raw info, raw attribute, attribute, user data, raw data, result data]
    of: [idp]
    reference: true
  - what: what an identity provider answered about a person
    tag: pii contact online_identifier
    alone: [data, info, response, payload, claim, assertion, profile, raw, raw info, extra, attribute, user data, identity data]
    of: [login]
    reference: true
  - what: how a person is reached
    tag: pii contact
    alone: [path, value, target, destination, handle, uri, endpoint, number, detail, to, info string, contact]
    in: [contact_point]
  # The owner is "reachable" after a noun that no list has: users.lti_user_id.
  - what: an account on another service
    tag: pii online_identifier
    ends: [user id, uid, guid, uuid, sub, handle]
    of: [reachable]
    qualified: true
    in: [person]
    unless: [deal, person]
    reference: true
  - what: a link to a person's document
    tag: pii
    heads: [receipt url, receipt link, invoice url, invoice pdf, order status url, checkout url, payment link, statement url, cv url,
      cv path, resume url, resume path, resume file, cv file]
  - what: a person's picture
    tag: pii biometric
    heads: [photo, portrait, headshot]
    of: [person, party]
  - what: a person's picture
    tag: pii
    heads: [avatar, avatar url, gravatar, photo url, photo path, photo file, picture path, picture, picture url, profile image, profile pic]
    alone: [image, image url, image path, img, pic, thumbnail, cover image]
    of: [person, party]
  - what: a person's picture
    tag: pii
    alone: [url, path, file, file url, file path]
    of: [likeness]
    in: [authored]
  - what: an IP address
    tag: pii online_identifier
    holds: [number]
    words: [ip, ip address, remote address, remote host, forwarded for, src address, dst address]
  - what: a device's identifier
    tag: pii online_identifier
    holds: [uuid]
    words: [mac address, device id, device uuid, device fingerprint, browser fingerprint, device serial, advertising id, cookie id,
      visitor id, anonymous id, installation id, android id, hardware id, idfa, idfv, gaid, aaid, adid, udid, gclid, fbclid, bssid,
      user agent, wallet address, bitcoin address, btc address, eth address, cookie uuid, push id, push endpoint, ga client id,
      tracking cookie, client fingerprint, browser info, device info, distinct id, device identifier, push identifier, browser id, fbp, fbc,
      msclkid]
    heads: [cookie, mac, user device, ua]
  - what: a device's identifier
    tag: pii online_identifier
    holds: [number]
    words: [imei, imsi, iccid, meid, sim number, sim serial]
  - what: a device's identifier
    tag: pii online_identifier
    heads: [endpoint, registration id]
    in: [push]
  - what: a device's identifier
    tag: pii online_identifier
    alone: [fingerprint, serial, serial number]
    of: [personal_device, session]
    in: [authored]
  - what: a device's identifier
    tag: pii online_identifier
    alone: [id, uid]
    of: [personal_device]
    reference: true
  - what: an account on another service
    tag: pii online_identifier
    alone: [value, identity]
    of: [login]
    in: [person, authored]
  - what: an account on another service
    tag: pii online_identifier
    alone: [value, name, handle, url, link]
    in: [social]
  - what: the host that a person came from
    tag: pii online_identifier
    heads: [hostname]
    in: [deal, person]
    outside: [analytics]
    unless: [machine]
  - what: a visit's identifier
    tag: pii online_identifier
    heads: [session id]
    in: [analytics]

  - what: a birth date
    tag: pii demographic_protected
    holds: [time, number]
    words: [birth date, date of birth, date birth, data of birth, data birth, birth day, birth time, birth at, birth on, birth date time,
      birth datetime, birth month year, birth date day, birth date month, birth date year]
    heads: [birth]
  - what: a date of death
    tag: pii demographic_protected
    holds: [time]
    words: [death date, date of death, deceased date, deceased at, died at, died on, dod]
    heads: [death]
  - what: a place of birth
    tag: pii demographic_protected
    words: [birth place, place of birth, birth city, city of birth, birth town, birth ort, birth plaats, lieu of birth, lieu birth,
      lugar birth, luogo birth, naturalidade, birth in, place of origin, birth state, birth county, birth province, birth district,
      birth location]
  - what: a date in a person's life
    tag: internal demographic_protected
    holds: [time]
    heads: [marriage date, wedding date, anniversary, anniversary date, divorce date, adoption date, baptism date, retirement date,
      naturalization date, date of entry, arrival date]
    of: [person]
