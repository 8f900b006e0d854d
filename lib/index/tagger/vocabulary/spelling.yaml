# How a name is read. It is split at marks, capitals and digits, and loses its
# accents and plurals. Then the lists below apply, to the vocabulary's own terms
# as well as to the names of tables and columns.

spelling:
  # Each key, with the abbreviations and translations that stand for it.
  synonyms:
    access: [acceso, acesso, accesso, acces, zugang]
    account: [acct, acc, acnt, konto, compte, cuenta, conta, conto, rekening, ac, accnt, konta]
    address: [addr, adr, addres, adress, addresss, adresse, adres, anschrift, direccion, domicilio, endereco, morada, indirizzo, osoite,
      adrs, addrs, adresa, addrss, direcc]
    address line: [line1, line2, line3, addressline]
    age: [edad, idade, leeftijd, wiek]
    alias: [aliases]
    amount: [amt, montant, betrag, importe, importo, bedrag, valor, monto, amnt]
    absence: [abwesenheit, fehlzeit, fehlzeiten, ausencia, assenza, assenze, verzuim]
    applicant: [antragsteller, demandeur, solicitante, requerente, aanvrager, richiedente]
    annual: [annl, yrly]
    auth: [authn, authentication, authorization, authorisation, oauth]
    author: [auteur, autor, autore]
    balance: [bal, saldo, solde, kontostand]
    bank: [banque, banco, banca, bnk]
    beneficiary: [bene, benef, beneficiario, beneficiaire, allocataire]
    billing: [billto]
    bio: [biografia, biographie, biografie]
    birth: [born, birthed, brth, naissance, nacimiento, nascimento, nasc, nascita, geburt, geburts, geboorte, urodzenia, nacim, naiss, nac,
      geb, bth]
    birth date: [dob, bday, bdate, birthday, geburtstag, cumpleanos, aniversario, fodelsedatum, fodselsdato, syntymaaika]
    blood: [sanguineo, sanguinea, sanguin, sanguigno, sangue, sangre, blut, bloed]
    bonus: [bonuses]
    card: [carte, karte, tarjeta, cartao, carta, kaart, creditcard, kreditkarte, cart, crd]
    child: [children, enfant, filho, hijo, figli, kinder, kinderen]
    citizenship: [citz, ctzn, citizenshp]
    city: [ville, stadt, wohnort, ciudad, cidade, citta, woonplaats, stad, miasto, municipio, comune, gemeente, localidad, commune, cty,
      miejscowosc, kaupunki, poststed, kommune, varos, mesto, sehir]
    code: [cd, codigo, codice, cod, kod]
    comment: [cmnt, commentaire, kommentar, comentario, commento, opmerking, bemerkung, bemerkungen, observacao, observacoes, observaciones]
    company: [firma, empresa, entreprise, societe, azienda, bedrijf]
    confirmation: [confirmacao]
    contact: [contato, contacto, contatto, kontakt]
    count: [cnt, qty, quantity, anzahl]
    country: [ctry, cntry, pays, pais, paese, kraj, coun]
    customer: [cust, kunde, kunden, cliente, clienti, klant, klanten, klient, cstmr]
    date: [dt, datum, fecha]
    death: [obito, deces, defuncion, fallecimiento, falecimento, decesso, sterbe, overlijden, overlijdens]
    dependent: [dependente]
    description: [desc, descr, beschreibung, descripcion, descricao, descrizione, omschrijving, dsc]
    detail: [dtl]
    diabetes: [diabete]
    diagnosis: [diagnoses, diagnose, diag, diagnostico, diagnosi]
    disability: [disabilities, discapacidad, disabilita, behinderung, disab, dsbl]
    district: [distrito]
    doctor: [arzt, medecin, medico]
    document: [doc, documento]
    driver: [dri, drv, drvr]
    education: [escolaridade, instrucao, escolaridad]
    email: [eml, courriel, correo, epost, emailadres, sahkoposti, pec, mel, emailaddress, mailadresse]
    emergency: [emergencia, urgence, notfall, emerg]
    employee: [emp, empl, mitarbeiter, employe, salarie, empleado, funcionario, dipendente, dipendenti, medewerker, werknemer, pracownik]
    employer: [employeur, empregador, empleador, arbeitgeber, werkgever]
    encrypted: [enc, encr, crypted, crypt, ciphertext, cipher]
    ethnicity: [ethn]
    expense: [expenditure]
    father: [pai, padre, pere, vater, vader]
    first: [frst, fst]
    first name: [fname, forename, prenom, vorname, voornaam, fornamn, fornavn, imie, etunimi, givenname, jmeno, keresztnev, prenume,
      firstnm, fnm]
    first six: [first6]
    gender: [gndr, geschlecht, sexe, sexo, sesso, geslacht, plec, gend]
    grade: [calificacion, calificaciones, voto, voti, cijfer, noten]
    gross: [brutto, bruto, brut, lordo]
    group: [grupo, groupe, gruppo, gruppe, groep]
    guardian: [responsavel, tuteur, apoderado, vormund, erziehungsberechtigter]
    hash: [hashed, digest, md5, sha1, sha256, sha512, hmac, bidx]
    health: [sante, salud, saude, gesundheit]
    height: [altura, estatura]
    holder: [titular, titulaire, titolare, inhaber, houder, proprio]
    hourly: [hrly]
    house: [haus, huis, domu]
    id: [ids, identifier, identifiant]
    income: [revenu, ingreso, rendimento, reddito, inkomen]
    initials: [voorletters, initialen, iniciales]
    insurance: [versicherung, assurance, seguro, verzekering, assicurazione, ins]
    ip: [ips, ipv, inet]
    key: [chave, cle, schluessel]
    language: [lang]
    last: [lst]
    last four: [last4, lastfour]
    last name: [lname, surname, nachname, familienname, apellido, sobrenome, apelido, cognome, achternaam, efternamn, etternavn, efternavn,
      nazwisko, sukunimi, lastnm, lnm, prijmeni, vezeteknev, soyad, geslachtsnaam, sname]
    latitude: [lat, latitud, breitengrad]
    license: [licence, lic, lice, lisence]
    longitude: [lng, lon, longitud, langengrad]
    marital: [mrtl, marit]
    medication: [meds]
    member: [mbr, mitglied, membre, miembro, adherent]
    message: [msg, nachricht, mensaje, mensagem, messaggio]
    mfa: [2fa, tfa]
    middle: [mddl]
    mobile: [mobi]
    month: [monat, mois, mese, maand]
    monthly: [mthly, mnthly]
    mother: [mae, madre, mere, mutter, moeder]
    name: [nm, nam, nme, nom, nombre, nome, naam, namn, navn]
    nationality: [natl, cittadinanza, ciudadania, citoyennete, obywatelstwo, nationalty]
    net: [netto, neto, liquido]
    nomis: [noms]
    note: [notiz, notizen]
    number: [no, nr, num, nbr, nos, nummer, numero, numer, nro]
    occupation: [ocupacao, ocupacion, profession, profissao, profesion, professione, beruf, beroep, metier]
    of: [de, da, do, di, del, du, van]
    organization: [org, organisation]
    passenger: [pax]
    passport: [pspt, passprt]
    password: [passwd, pwd, pw, pword, pswd, psw, passphrase, passwort, kennwort, mdp, contrasena, senha, wachtwoord, haslo, losenord,
      salasana, passw, ha1]
    patient: [pat, patienten, paciente, paziente, pazienti, pacjent, ptnt]
    payment: [pagamento, pago, paiement, zahlung, betaling, pmt]
    payslip: [nomina, paie, holerite, contracheque, cedolino, cedolini, loonstrook, lohnabrechnung, entgeltabrechnung]
    person: [people, personen, personne, persona, pessoa, persone, persoon, osoba]
    phone: [tel, telephone, phn, telefon, telefono, telefone, telefoon, fone, tlf, puhelin, celular, cellulare, movil, telemovel, mobiel,
      handynummer, phno, telno, telefonu, telefonnr]
    photo: [foto, fotografia, photograph]
    place: [lugar, luogo, lieu]
    postcode: [zipcode, postalcode, plz, postleitzahl, cep, postnummer, postnr, eircode, postinumero, pcode, pstl, postleitz]
    product: [produit, produkt, producto, produto, prodotto]
    provider: [prvdr]
    province: [provin]
    rate: [rt]
    reason: [motif, motivo, grund]
    recipient: [destinatario, destinataire, empfaenger, empfanger]
    reference: [ref]
    relationship: [reln, rltnshp, relship, parentesco, parente, verwandtschaft]
    religion: [confession, relg, relig, rlgn]
    residence: [residenza, residencia, wohnsitz, domiciliation]
    salary: [sal, gehalt, gehaelter, gehalter, loon, lohn, salaire, salario, sueldo, stipendio, salaris, wynagrodzenie, remuneracao, retribuzione,
      pensja]
    salutation: [anrede, civilite, aanhef, tratamento]
    secret: [segredo, secreto, p256dh]
    sender: [remitente, remetente, expediteur, absender]
    session: [sessao, sesion, sessione]
    shipping: [shipto]
    signature: [sig, assinatura, unterschrift]
    spouse: [conjuge, conyuge, conjoint, coniuge, ehegatte, ehepartner]
    status: [statuses, statut, stato]
    street: [strasse, rue, calle, rua, logradouro, straat, ulica, gatuadress, strt]
    student: [schueler, schuler, eleve, etudiant, alumno, aluno, estudiante, studente, studenti, leerling, stu, stdnt]
    subscriber: [abonne]
    tax: [steuer, impot, imposto, impuesto]
    teacher: [docente, enseignant, lehrer, profesor]
    text: [txt, texte, texto]
    title: [titel]
    token: [tkn, jeton]
    transaction: [txn, trx]
    type: [typ, tipo, soort]
    user: [usr, benutzer, nutzer, utilisateur, usuario, utente, utenti, gebruiker, uzytkownik, usager, usagers]
    verification: [verif]
    weight: [peso, poids, gewicht]
    year: [jahr, annee, ano, anno, jaar]

  # A word that is not in the vocabulary is split if it is made of words that
  # are: "customeremail". Of the words with under four letters, only these may
  # be a piece, or "postage" would be an age.
  short: [id, ids, no, nr, num, ip, by, to, of, at, is, has, cc, tel, fax, zip, dob, ssn, vat, tax, api, key, pwd, pw, otp, mfa, sms, url,
    uri, tbl, dim, src, dst, mac, new, old, alt, emp, usr, acc, enc, geo, gps, nhs, cpf, pay, day, msg, log, job, web, app, raw, ref, org,
    dt, sex, kin, cvv, cvc, top, max, min, sub, end, tag, jwt, pri, sin, pin, uid, car, sec, tot, reg, dl, ni, cus, mob, ort, cod, nom, run,
    amt, qty, ytd, net, lab, fee, sal, pct, dtl, hdr]

  # These are cut out of a longer word even where the rest of it is unknown.
  stems: [customer, employee, password, passwd, passport, email, address, adresse, username, firstname, lastname, surname, fullname,
    birthdate, birthday, postcode, zipcode, telephone, telefon, phonenumber, salary, diagnosis, ethnicity, apikey, token, comment, patient,
    payroll, payslip, gehalt, student, salaris]

  # Words that mean nothing here, but help to split a name or must not be split.
  plain: [tbl, bypass, compass, ownership, membership, leadership, partnership, sponsorship, township, authorship, readership, tokenization,
    tokenizer, tokenized, addressable, addressed, commentable, commented, emailed, namespace, keyword, keyboard, headphone, smartphone,
    microphone, password, mailbox, hostname, timestamp, timezone, workspace, workflow, network, homework, homepage, passport, payroll,
    background, mastercard, scorecard, wildcard, postcard, statement, notebook, voicemail, feedback, fingerprint, healthcare, username,
    pinned, spinner, shopping, business, cartridge, carrier, passive, passage, secure, sector, region, regular, lifespan, shortname,
    subunit, playlist, placeholder, stakeholder]

# The part that a word plays beside a term such as "email".
grammar:
  # Another form of the same value: email_encrypted is an email address.
  wrappers: [encrypted, hash, iv, salted, masked, redacted, obfuscated, anonymized, plain, plaintext, clear, cleartext, raw, normalized,
    normalised, canonical, lower, lowercase, upper, uppercase, formatted, clean, cleaned, search, soundex, metaphone, phonetic, kana, value,
    val, text, string, str, data, info, information, detail, json, blob, html, xml, markdown, cached, cache, list, array, number, digit,
    last, four, full, long, short, copy, backup, tmp, temp, c, v, e, en, line, part, code, iso, alpha, sanitized, sanitised, bcrypt, blind,
    tokenised, one, two, three, truncated, partial, boolean, bool, enum, ext, local, content]
  # Which one it is, leaving open whose: preferred_name is as personal as name.
  fillers: [primary, secondary, tertiary, main, alt, alternate, alternative, additional, other, extra, second, default, preferred, current,
    previous, prev, former, prior, original, orig, old, new, legacy, pending, unconfirmed, display, legal, real, official, complete,
    completo, friendly, sort, registered, supplied, provided, reported, self, personal, private, public, external, internal, custom,
    deleted, work, home, office, attribute, attr, property, field, trait, meta, form, the, a, an, their, s, of, and, or, tbl, col, fld, vch,
    strg, annual, monthly, yearly, weekly, hourly, gross, net, base, estimated, latest, initial, permanent, temporary, correspondence,
    submitted, entered, declared, actual, trimmed, metadata, concept, anyone, prefered, pref]
  # After a term, these make it something about the value, and harmless.
  about: [at, on, timestamp, ts, updated, changed, modified, created, sent, verified, validated, confirmed, expired, expire, expiry,
    expiration, exp, ttl, lifetime, timeout, interval, duration, second, count, counter, attempt, retry, length, len, size, limit, min, max,
    minimum, maximum, threshold, enabled, enable, required, require, optional, allowed, visible, visibility, hidden, valid, validity,
    invalid, validation, check, checked, match, matched, present, exist, quality, confidence, currency, unit, frequency, format, pattern,
    regex, template, setting, config, configuration, policy, rule, option, mode, algorithm, alg, version, source, label, placeholder,
    column, header, collected, migrated, by, error, opt, opted, optin, optout, consent, permission, preference, subscribe, subscribed,
    unsubscribed, bounce, bounced, deliverability, notification, strength, offset, tracking, width, height, color, colour, position, order,
    index, idx, seq, sequence, per, lifespan, only, theme, reuse, supported, mandatory, editable, reminder, strategy, flow, step, separator,
    precision, quota, button, icon, guess, gen, restriction, footer, arn, banner]
  # After an identifier these do the same (email_type), but a fact about a
  # person remains one (disability_type).
  kinds: [id, uuid, guid, fk, sk, key, type, kind, status, state, category, class, group, band, range, bracket, bucket, level, flag, ind,
    indicator, date, time, datetime, day, month, year, name, title, subject, body, message, note, comment, description, reason, method,
    provider, issuer, brand, network, scheme, vendor, carrier, domain, host, hostname, server, port, queue, client, service, channel,
    campaign, event, action, scope, purpose, use, usage, role, prefix, url, uri, endpoint, link, path, result, score, rate, price, cost,
    fee, model, company, language, country, authority, alert, marketing, delivery, open, click, funding, amount, cent, usd, eur, gbp, sum,
    avg, average, total, succeeded, success, failure, available, locked, completed, skipped, shown, viewed, window, period, minute, ms,
    until, known, same, stop, percent, percentage, ratio]
  # First in a name, these make it a flag: has_passport.
  flags: [is, has, have, had, was, can, should, flag, whether, does, did, will, must, want, not, require]
  # These make it a flag or a count, unless it is text: notify_email may be an address.
  verbs: [allow, allowed, use, send, notify, need, include, verify, optout, opt, count, total, max, min, minimum, maximum, edit, receive,
    accept, share, ask, collect, fk, id, submit, enable, disable, show, hide, provide, revoke, force, skip]
  # A column named only by these takes its meaning from its table: salaries.amount.
  generic: [value, number, code, amount, hash, encrypted, key, data, text, content, digit, result, rate, plaintext, registration, reg,
    plate]
  # So does one named by these, if the table is named for a fact: medications.name.
  naming: [name, type, title, description, class, category]
  # Words in a table's name that do not say what its rows are: customer_entity.
  table: [tbl, table, dim, dimension, entity, master, data, flat, grid, detail, info, information, record, list, view, vw, v, mv, base,
    core, main, all, raw, stg, staging, tmp, temp, backup, bak, old, new, copy, archive, profile, directory, registry, roster, t, d, mst,
    hist]
  # In a name or a comment, these end the phrase that says what the column holds.
  stops: [for, to, used, when, where, that, which, who, if, in, by, from, with, as, was, were, is, are, will, should, must, eg]
  # First in a name, these may be its head: name_of_mother, numero_de_compte.
  leading: [name, number, date, data, code, place, year]
  # After an unknown word, these say only how it was measured: pasi_score.
  measures: [score, level, result, flag, ind, indicator, status, rate, class, amount, total, cent]
