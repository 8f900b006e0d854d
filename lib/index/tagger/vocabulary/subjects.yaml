# What a table or a qualifier speaks of. Rules ask for these by name, with "of",
# "unless" and "in". A word may be in several lists. A table also speaks of a
# subject if it has a column whose name ends with one of "columns",
# or if its own name holds one of "tables".

# A table with one of these columns is of people, whatever its name, unless it
# is named for a "deal".
personal: [first name, last name, given name, family name, birth date, date of birth, date birth, data birth, data of birth, is company]

subjects:
  # A table named for one of these has a person in each row.
  person:
    words: [user, person, individual, human, customer, client, consumer, member, contact, lead, prospect, subscriber, profile, employee,
      staff, personnel, worker, contractor, freelancer, intern, volunteer, candidate, applicant, patient, student, pupil, learner, trainee,
      alumni, alumnus, teacher, instructor, tutor, professor, lecturer, doctor, physician, nurse, clinician, practitioner, therapist,
      dentist, surgeon, pharmacist, psychiatrist, midwife, caregiver, carer, guardian, spouse, dependent, dependant, beneficiary, claimant,
      citizen, resident, voter, taxpayer, offender, prisoner, inmate, defendant, plaintiff, suspect, victim, witness, detainee, probationer,
      juror, judge, lawyer, attorney, solicitor, officer, caseworker, counselor, counsellor, donor, supporter, guest, passenger, traveler,
      traveller, rider, driver, player, athlete, coach, attendee, participant, registrant, respondent, visitor, shopper, buyer, borrower,
      guarantor, debtor, policyholder, cardholder, accountholder, shareholder, landlord, renter, patron, author, actor, admin,
      administrator, manager, supervisor, salesperson, salesman, rep, representative, recruiter, technician, owner, recipient, child,
      enrollee, invitee, veteran, refugee, advisor, adviser, mentor, apprentice, graduate, jobseeker, filer, appellant, petitioner,
      litigant, accused, youth, baby, infant, newborn, pensioner, retiree, migrant, immigrant, leaver, joiner, occupant, homeowner,
      leaseholder, investor, farmer, courier, pilot, speaker, parishioner, inhabitant, relative, mentee, householder, educator, jobholder,
      caretaker, childminder, chaplain, paramedic, psychologist, optometrist, cadet, soldier, seafarer, asylee, evacuee, professional,
      consultant, engineer, architect, broker, expert, specialist, analyst, developer, designer, photographer, trainer, translator,
      mechanic, plumber, installer, tradesperson, vet, veterinarian, paralegal, mediator, adjudicator, magistrate, executive, official,
      politician, councillor, councilor, legislator, delegate, researcher, scientist, academic, fellow, scholar, journalist, presenter,
      panelist, nanny, babysitter, cleaner, chef, waiter, stylist, barber, pastor, priest, clergy, colleague, teammate, collaborator,
      contributor, friend, fan, backer, adopter, tester, champion, ambassador, interviewee]
    endings: [ologist, iatrist, therapist, ician, worker, keeper, holder, woman, person, smith]

  # Words that point to a person in a column's name: billing_name.
  party:
    words: [billing, shipping, bill, ship, mailing, delivery, dropoff, pickup, sender, receiver, from, to, by, cc, bcc, addressee,
      consignee, payer, payee, holder, insured, signer, signatory, assignee, reporter, requester, requestor, reviewer, approver, submitter,
      creator, committer, commenter, inviter, organizer, organiser, referee, caller, callee, mother, father, husband, wife, sibling,
      relative, kin, nok, emergency, maiden, assistant, agent, coordinator, navigator, assessor, interviewer, inspector, prescriber, pcp,
      gp, nominee, proxy, purchaser, attention, attn, editor, director, moderator, operator, cosigner, complainant, trustee, executor, son,
      daughter, opponent, informant, declarant, remitter, creditor, depositor, headteacher, dean, chair, president, secretary, treasurer,
      founder, ceo, signee, grantee, lessee, lessor, accountant, barrister, advocate, interpreter, examiner, auditor, investigator,
      responder, preparer, surveyor, cashier, clerk, uploader, follower, mum, dad, mom, grandparent, aunt, uncle, brother, sister, neighbor,
      neighbour, roommate, fiance, survivor, deceased, decedent, perpetrator, licensee, permittee, registrar, notary, counterparty]

  # The persons that a bare text column is likely to name. Customers and clients
  # may be firms or ids, so their values decide.
  named:
    words: [user, person, employee, patient, student, teacher, instructor, doctor, physician, nurse, clinician, practitioner, therapist,
      psychiatrist, guardian, spouse, beneficiary, claimant, defendant, plaintiff, victim, witness, attorney, solicitor, officer,
      caseworker, counselor, applicant, passenger, author, manager, supervisor, salesperson, salesman, rep, representative, recruiter,
      recipient, sender, addressee, consignee, payee, cardholder, holder, signer, signatory, assignee, reporter, requester, requestor,
      reviewer, approver, submitter, committer, organizer, referee, caller, callee, mother, father, kin, nok, coordinator, assessor,
      interviewer, prescriber, nominee, contact, attn, owner, creator, worker, caregiver, pcp, householder, headteacher, informant,
      declarant, appellant, petitioner, complainant, guarantor, borrower, payer, barrister, lawyer, judge, surgeon, midwife, carer, husband,
      wife, inspector, investigator, examiner, mentor, advisor, adviser, candidate, offender, prisoner, landlord, assistant, educator,
      tutor, coach, maiden, counterparty]

  firm:
    words: [company, organization, business, firm, employer, vendor, supplier, merchant, seller, partner, manufacturer, publisher, carrier,
      bank, insurer, agency, provider, school, university, college, hospital, clinic, pharmacy, practice, facility, institution, court,
      prison, charity, tenant, workspace, account, team, department, dept, division, unit, branch, store, shop, outlet, warehouse, site,
      venue, restaurant, hotel, station, airport, airline, brand, studio, club, campus, group, project, program, programme, plant, depot,
      coc, enterprise, corporation, distributor, shipper, retailer, wholesaler, dealership, reseller, association, foundation, authority,
      council, nursery, laboratory, advertiser, franchise, cooperative, establishment, jurisdiction, ministry, museum, theater, theatre,
      cinema, gym, subsidiary, utility]

  thing:
    words: [product, item, sku, variant, category, subcategory, genre, tag, label, topic, plan, tier, package, bundle, price, coupon,
      discount, promotion, offer, campaign, feature, flag, setting, config, configuration, option, rule, policy, template, theme, layout,
      widget, component, module, plugin, extension, integration, connector, connection, app, service, system, platform, library, framework,
      os, browser, model, engine, tool, job, task, queue, workflow, pipeline, stage, step, build, release, version, commit, sha, checksum,
      repository, repo, environment, deployment, cluster, node, server, host, database, db, schema, table, column, dataset, collection,
      index, bucket, file, filename, folder, path, page, screen, menu, document, report, dashboard, chart, metric, event, action, activity,
      type, kind, status, class, role, permission, scope, badge, level, list, segment, channel, source, medium, method, language, currency,
      course, subject, lesson, film, movie, album, track, song, artist, composer, playlist, book, game, show, series, episode, media, asset,
      resource, object, part, material, ingredient, recipe, drug, vehicle, machine, device, sensor, building, room, route, notice, banner,
      button, purpose, definition, translation, catalog, milestone, board, sprint, domain, attribute, parameter, variable, key, token,
      webhook, hook, emoji, icon, image, font, color, test, experiment, survey, question, fund, tax, stock, inventory, point, loyalty,
      instrument, work, holiday, slug, factor, credential, authenticator, realm, process, trigger, script, rate, network, certificate,
      scheme, qualification, skill, position, vacancy, grade, term, calendar, schedule, shift, locale, timezone, mode, reason, command,
      protocol, adapter, handler, gateway, processor, container, volume, instance, filter, forum, wiki, equipment]
    # The clients of a sign-in service are programs.
    columns: [client secret, redirect uri]

  # Things that are made or sold somewhere, and have an age.
  goods:
    words: [product, item, sku, variant, catalog, film, movie, album, book, wine, material, stock, inventory, currency, holiday, course,
      repository, repo, drug]
  area:
    words: [country, city, town, region, state, county, province, district, continent, zone, area, territory, location, place]
  # Places that are nobody's home.
  landmark:
    words: [country, city, town, region, state, county, province, district, zone, area, territory, stop, port, park, poi, map]

  # What happens to a person, or belongs to one, many times over. Such a table
  # is not one of people even if it repeats their names.
  deal:
    words: [order, invoice, quote, cart, checkout, payment, transaction, charge, refund, shipment, purchase, sale, subscription, booking,
      reservation, rental, ticket, case, claim, request, application, referral, appointment, visit, encounter, enrollment, enrolment,
      assessment, submission, response, answer, review, comment, message, post, call, log, history, audit, snapshot, version, change, event,
      activity, session, address, card, salary, payroll, payslip, loan, donation, contract, invitation, invite, import, export, note, issue,
      conversation, membership, registration, attendance, transfer, line, entry, assignment, placement, intake, interview, inquiry, enquiry,
      complaint, appeal, hearing, incident, payout, mandate, trip, ride, delivery, receipt, bill, statement, settlement, dispute, voucher]

  address:
    words: [address, billing, shipping, mailing, postal, delivery, residence, residential, residency, location, geo, physical, birth,
      license, origin, destination, dropoff, pickup]
    columns: [city, town, postcode, postal code, zip, street, address line, country, country code, village, village name, panchayat, county]

  # A table of these holds someone's contact details, so a bare "name" is theirs.
  reachable:
    columns: [email, mail, email address, email to, phone, phone number, mobile, birth date, date of birth, ssn, gender, sex, last four,
      card number, ccn, salary, national insurance number, cpf, aadhaar]

  # With contact details too, the rows are persons who sign in.
  password:
    columns: [password]
  # Each row of such a table is by or about someone.
  authored:
    columns: [user id, author id, author name, customer id, person id, member id, employee id, patient id, student id, client id,
      contact id, sender id, reporter id, applicant id, claimant id, candidate id, trainee id, teacher id, offender id, participant id,
      beneficiary id, profile id]

  card:
    words: [card, cc, payment, visa, debit, stripe, billing, mastercard, amex, cardholder]
  bank:
    words: [bank, banking, ach, sepa, echeck, wire, payout, payee, beneficiary, mandate, debit, deposit, saving, checking, loan, payroll,
      iban, payment, rib, directdebit, bacs, remittance, eft, neft, disbursement, wallet]
    columns: [iban, routing number, sort code, bic, ifsc, ifsc code, bank name, bank code, bsb]
  health:
    words: [patient, health, healthcare, medical, med, clinical, clinic, hospital, encounter, diagnosis, medication, prescription, vital,
      immunization, vaccination, allergy, careplan, ehr, emr, fhir, medicaid, medicare, nhs, medicine, hospice, radiology, pathology,
      oncology, surgery, triage, therapy, treatment, inpatient, outpatient, care, specimen, symptom, disease, vaccine, dental, nursing,
      pharmacy, antenatal, maternity, pregnancy, obs, discharge, disability, sickness, drug, icd]
    columns: [patient id, mrn, medical record number, medicaid id, nhs number, diagnosis code, diagnosis, dx, dx name, encounter id,
      encounter type, admit date, discharge date, onset date, npi, patient session id, patient uuid, patient number]
  justice:
    words: [offender, prisoner, inmate, defendant, probation, parole, custody, conviction, offence, offense, court, police, arrest,
      criminal, prison, sentence, sentencing, adjudication, bail, remand, jail, detention, crime, offending]
    columns: [offender id, prisoner id, prison id, crn, offence code, offense code, nomis number, nomis id, prison number, prisoner number,
      offender number]
  work:
    words: [employee, staff, payroll, payslip, salary, compensation, hr, employment, worker, personnel]
    columns: [employee id]
  post:
    words: [job, position, posting, vacancy, opening, requisition, grade, band, role]
  absence:
    words: [leave, absence, timeoff, pto, loa]
  # How someone does their job, or came to lose it.
  conduct:
    words: [warning, termination, dismissal, separation, offboarding, appraisal, performance, review, evaluation, calibration]
  sanction:
    words: [disciplinary, grievance, misconduct, reprimand]
  study:
    words: [student, pupil, learner, exam, transcript, gradebook, grade, trainee, enrollment, enrolment, quiz, discipline, degree]
    columns: [student id, pupil id, learner id, trainee id]
  signin:
    words: [auth, login, signin, credential, password, token, secret, session, mfa, otp, totp, verification, reset, recovery, api, sso,
      saml, oidc, openid, ldap, ftp, sftp, ssh, smtp, imap, webhook, challenge, factor, webauthn, authtoken, vault, identity, authenticator,
      twofactor]
  mail:
    words: [email, mail, message, sms, mms, call, notification, inbox, outbox, cdr, letter, fax, voicemail, telephony, dialer, transmission]
  analytics:
    words: [event, analytic, pageview, view, click, visit, tracking, hit, impression, funnel, conversion, traffic, chat, fact, attendance,
      training, class]
  device:
    words: [device, handset, phone, mobile, browser, push, sim]
  machine:
    words: [server, node, cluster, memory, bus, bind, listen, web, url, gateway, queue, endpoint, www, internet]
  ledger:
    words: [ledger, gl, chart, journal, nominal, cost]
  sport:
    words: [lap, circuit, horse, runner, marathon, qualifying, standing]
    columns: [lap, circuit id, constructor id, finish time]
  version:
    words: [version, release, build, firmware]
  # The title of a thing is not free text, however long.
  title:
    words: [title, name, label, headline, heading, composer, artist]
  session:
    words: [session]
  cardnumber:
    columns: [card number, cc number, ccn, pan, last four, cvv]
  cipher:
    words: [encrypted]
  search:
    words: [search]
  identity:
    words: [kyc, identity, identification, passport, id, idv, visa, immigration]
  pay:
    words: [payroll, payslip, paycheck, paystub, salary, wage, compensation, bonus, income, earning, pension, saving, capital, outgoing,
      debt, employment, investment, liability, remuneration, severance, garnishment, paye, superannuation]
    tables: [pay history, pay rate, pay run, pay slip, pay stub, pay check, pay statement, pay change, pay record, pay detail, tax return,
      employee payment, staff payment, worker payment, financial aid, folha payment, folha of payment]
    columns: [gross pay, net pay, pay frequency, payslip id, payroll id, pay run id]
  # These are pay if the only persons in the table are "hired".
  terms:
    words: [pay, comp, contract, offer, rate, commission, deduction, allowance, tax, w, withholding, grant, award, advance, loan, tip, raise,
      payout, incentive, equity]
    columns: [comp rate, hourly rate, annual rate]
  hired:
    words: [employee, staff, personnel, worker, contractor, freelancer, intern, candidate, salesperson, salesman, rep, teacher, driver,
      courier]
  # What is measured of a person's body or mind, outside a clinic too.
  body:
    words: [sleep, mood, weigh, wellness, wellbeing, therapy, treatment, counseling, counselling, surgery, dental, nutrition, menstrual,
      fertility, injury]
    tables: [body measurement, body metric, body composition, weight log, weight entry, health record, health metric, health data,
      health log, health profile, lab test, lab order, lab result]
    columns: [heart rate, hrv, ovulation, body fat, systolic, glucose, therapist id, phq, gad, condition concept id, procedure concept id,
      visit occurrence id]
  # What a lender or insurer finds out about a person.
  vetting:
    words: [aml, underwriting, delinquency, affordability, bankruptcy, vetting, kyc]
    tables: [credit check, credit report, credit score, credit application, credit assessment, credit bureau, risk assessment, risk profile,
      risk score, background check, fraud alert, fraud case]
    columns: [borrower id, claimant id, debtor id, taxpayer id]
  marks:
    words: [exam, result, grade, gradebook, mark, score, assessment, transcript, behavior, behaviour, discipline, incident]
    tables: [report card]
  money:
    words: [fee, price, cost, amount, cent, total, subtotal, balance, discount, tax, copay, revenue]
  period:
    words: [year, quarter, month, week, day, hour, period, term, semester]
  likeness:
    words: [photo, picture, avatar, selfie]
  # Only a firm has these.
  trade:
    columns: [industry, industry id, sector, duns number, employee count, company size, naics code, sic code]
  # Places of business, whose address is nobody's home. A company's may be.
  premises:
    words: [school, university, college, campus, hospital, clinic, pharmacy, facility, institution, establishment, court, courthouse,
      prison, agency, branch, store, outlet, warehouse, depot, plant, venue, restaurant, hotel, station, airport, nursery, museum, stadium]
  # A table of choices.
  lookup:
    words: [type, kind, status, category, reason, error, method, level, role, permission, group, scope, template, definition, provider,
      rule, policy]
  # After a word of "software", a word of "program" is no person: api_clients.
  software:
    words: [auth, api, oidc, openid, saml, sso, http, cert, cluster, network, queue, kafka, database, cache, package, build, ci, plugin,
      delayed, background, sidekiq, celery]
  program:
    words: [client, consumer, member, manager, worker, driver, subscriber, supervisor, actor, profile]
  # What a code is sent out for.
  onetime:
    words: [otp, totp, mfa, auth, verification, confirmation, activation, reset, recovery, backup, challenge, invite, invitation, login,
      signin]
  # Where a person's account at another service is kept.
  federation:
    words: [auth, identity, federated, sso, saml, oidc, openid, ldap, social, login, omniauth]
    columns: [auth provider, identity provider, access token, refresh token]
  # The record of one patient, and of one offender.
  chart:
    words: [patient, vital, antenatal, anamnesis, triage, drug, medical, clinical, diagnosis, symptom, allergy, immunization, vaccination,
      medication, prescription, specimen, pregnancy, accessibility, inpatient, outpatient]
    columns: [patient id, mrn, medical record number, encounter id, medicaid id, nhs number, patient session id, patient uuid,
      patient number]
  docket:
    words: [offender, prisoner, inmate, defendant, detainee, probationer, offence, offense, conviction, arrest, adjudication]
    columns: [offender id, prisoner id, inmate id, defendant id, nomis number, prisoner number]
  diversity:
    words: [diversity, equality, demographic, eeo, immigration, asylum, safeguarding]
    tables: [visa application, child protection]
  # What any table keeps about its own rows.
  bookkeeping:
    words: [active, inactive, deleted, archived, voided, retired, draft, published, cancelled, canceled, closed, processed, imported,
      exported, synced, merged, duplicate, signed, reviewed, authorized, authorised, submitted, urgent, priority, rank, lock, revision,
      batch, row, rowid, pk, oid, pid, reference, parent, billed, paid, note, tenant, demo, manual, automatic, done, start, end, year,
      month, week, hour, minute, successful, purged, discarded, removed, ready, finalized, approved, rejected, fte, tenure, experience,
      seniority, capacity, utilization, status, state, created, updated, modified, version, source, currency, frequency, duration, sequence,
      sort, position, sent, reminder, confirmed, verified, completed, show, enabled, organization, company, workspace, account, room, slot,
      timezone, locale, channel, date, count]
  insurance:
    words: [insurance, coverage, insured]
  tenancy:
    words: [tenancy, lease, rent, landlord, letting]
    columns: [rent, rent amount]
  # A form or file on one person, whatever it is called.
  dossier:
    columns: [birth date, date of birth, date birth, ssn, national insurance number, gender, marital status]
  # A test of what a household has to live on.
  means:
    words: [household, benefit, welfare, snap, medicaid, hardship, affordability, claimant, borrower, taxpayer]
    columns: [income, ssn, national insurance number]
  # Rows that have a user name are somebody's accounts.
  handle:
    columns: [username]
  push:
    words: [push, fcm, gcm, apn]
  # What a program does to a row, and not a clinician to a patient.
  upkeep:
    words: [sent, reminder, sync, synced, imported, exported, processed, locked, voided, retired, changed, archived, enqueued, deploy,
      login, invited]

  # What a person writes and puts their name to, so that a bare "name" is theirs.
  signed:
    words: [feedback, testimonial, comment, review, enquiry, inquiry, complaint, rsvp, waitlist, guestbook, signup, signature, pledge,
      nomination, endorsement, donation, reservation, booking, referral, invitation, invite, suggestion, address, lead]
  # Whom a firm sells to, and the sign of an account that holds money.
  buyer:
    words: [customer, client, consumer, subscriber, member, prospect, patient, guest, buyer, patron, donor]
  funds:
    columns: [balance, account balance, available balance, current balance, interest rate, overdraft limit, branch id, branch code]
  salt:
    columns: [salt]
  # Who vouches for a person at sign-in, and the rows that keep such a login.
  idp:
    words: [sso, saml, oidc, openid, ldap, idp, omniauth, federated, google, facebook, fb, apple, microsoft, azure, aad, entra, okta,
      onelogin, cognito, keycloak, clerk, firebase, workos, shibboleth, github, gitlab, twitter, linkedin, discord, slack, telegram, wechat,
      onfido, jumio, veriff, yoti, idme, logingov, cas, lti, sis]
  login:
    words: [identity, login, signin, auth, sso, credential, pseudonym]
  # A table with a row for each way to reach someone.
  contact_point:
    tables: [communication channel, communication method, contact channel, contact method, contact point, contact mech, contact mechanism,
      contact detail, contact info, contact information, contact medium, notification channel, notification endpoint, notification target,
      notification destination, delivery channel, telecom]
  # The lines of a bank's statement, and those who report on someone's money.
  statement:
    tables: [bank transaction, bank statement, bank line, bank entry, bank feed, statement line, statement entry, card transaction,
      account transaction, bank transfer, plaid transaction]
    columns: [bank account id, bank statement id, counterparty iban, running balance, plaid transaction id]
  bureau:
    words: [plaid, truelayer, yodlee, tink, nordigen, finicity, experian, equifax, transunion, bureau, hmrc, dwp, irs, openbanking,
      creditcheck]
  # What has sessions that sign nobody in.
  sitting:
    words: [checkout, payment, stripe, provider, game, training, therapy, chat, class, course, conference, court, exam, upload, import,
      parking, charging, terminal, pos, coaching, tutoring, workout, trading, legislative, academic, video, call, meeting, study]
  # What a person gives a title of their own words.
  correspondence:
    words: [chat, conversation, note, message, ticket, appointment, meeting, reminder, notification, case, complaint, thread, diary, journal]
  tracking:
    words: [tracking, clickstream, pageview]
  personal_device:
    words: [device, handset]
  social:
    tables: [social account, social profile, social link, social media, social network]
  food:
    words: [recipe, ingredient, food, meal, dish, nutrition, nutrient, water, soil]
  pinned:
    words: [post, board, topic, comment, message, connector, gpio, sensor, marker]
  # A payment that a card's issuer approves with a code.
  charge:
    words: [transaction, charge, order, refund, sale, invoice, receipt, claim, purchase]
  # Cards that pay for nothing.
  other_card:
    words: [loyalty, library, membership, reward, rfid, sim, kanban, trello, punch, trading, scan, insurance]
  vacancy:
    words: [vacancy, posting, opening, requisition, advert, listing]
  key_store:
    tables: [api key, access key, two factor, second factor, license key, deploy key, secret key]
  signed_form:
    tables: [contact request, contact form, contact message, contact submission, support request, demo request, callback request,
      access request, form submission, waiting list]
  # A file that someone sent in, and the files of programs.
  upload:
    words: [upload, attachment, file, document, blob, envelope, scan, evidence, receipt, resume, recording]
    columns: [file name, filename, mime type, mimetype, file size, byte size]
  code:
    words: [migration, changelog, package, repository, repo, commit, diff, build, ci, template, theme, plugin, script, font, emoji, icon,
      logo, stylesheet, translation, schema, flyway]

  # With no sample, a name that ends in one of these is still open.
  harmless:
    words: [status, state, type, kind, category, subcategory, class, stage, phase, tier, plan, level, priority, severity, role, channel,
      medium, platform, environment, mode, method, format, currency, unit, uom, locale, timezone, color, colour, size, brand, genre, sku,
      upc, ean, isbn, gtin, barcode, version, segment, industry, sector, department, division, continent, region, country, territory,
      interval, frequency, cadence, period, quarter, year, month, week, weekday, day, hour, at, date, timestamp, flag, visibility, direction,
      os, browser, mime, mimetype, protocol, algorithm, rating, variant, outcome]
  # The same for a number.
  quantity:
    words: [count, revenue, price, cost, fee, discount, margin, profit, sale, stock, inventory, duration, latency, second, minute, ms, byte,
      distance, speed, temperature, temp, humidity, pressure, voltage, usage, load, cpu, memory, percent, percentage, pct, ratio, click,
      view, impression, request, error, event, order, session, visit, rank, position, mrr, arr]
  # What has a name or a code that is not personal.
  listed:
    words: [product, item, catalog, feature, campaign, course, film, movie, album, book, game, material, ingredient, holiday, language,
      metric, event, permission, service, app, module, package, coupon, promotion, error, response, reason, city, town, county, province,
      district, zone, area, store, warehouse, airport, station, branch, school, model, queue, table, column, schema, topic, tag, badge]
  # What has an "identification number" that no state gave it.
  numbered:
    words: [product, item, part, order, invoice, sale, purchase, transaction, shipment, store, department, location, territory, category,
      model, asset, equipment, device, document, file, record, row, batch, job, task, project, case, ticket, contract, event, course, site,
      branch, warehouse, unique, internal, sequential, system, message, request, report, property, parcel, animal, tracking]
  # After a term of the floor, these name something else: passport_office.
  unblocked:
    words: [contribution, deduction, withheld, withholding, premium, payment, benefit, income, wage, earning, salary, pay, due, paid, owed,
      liability, charge, levy, refund, credit, balance, supply, subtotal, allowance, office, agency, ytd, decimal, guidance, help,
      instruction]
  # What begins or ends the name of a count.
  tally:
    words: [count, headcount, tally, n, percent, percentage, pct, proportion]
  relative:
    words: [child, dependent, dependant, spouse, relative, baby, infant]
  # When a row was last written, and not when a fact came about.
  rewritten:
    words: [updated, modified, changed, created, synced, imported, exported, deleted, refreshed, sent, asked, prompted, collected]

  # Accounts that may be one person's, and what a flag calls those.
  tenant:
    words: [organization, account, workspace, team, tenant, namespace, company, business, firm, party, entity, vendor, supplier, merchant,
      seller, partner, provider, employer, group, space, publisher]
  solo:
    words: [personal, individual, person, sole, freelancer]
  # A table of those, where a flag or a type says that some are. It has no words.
  personal_account: {}
  # Besides "premises", what has an address that is nobody's home.
  business:
    words: [supplier, vendor, manufacturer, distributor, wholesaler, retailer, organization, employer, provider, publisher, carrier, job,
      vacancy, posting, office, headquarters, hq, site, factory, shop, library, club, charity, council, authority, department, centre,
      center, lab, laboratory, trust, academy, conference, meetup]
  # These make an address someone's, whatever stands beside them.
  home:
    words: [home, residence, residential, personal, private, birth, employer]

  # The columns of a key-and-value table. The value is "content", perhaps with a
  # "datatype", or a key to a "choice". The key is a "selector" or a "classifier".
  content:
    words: [value, val, answer, response, data, content, choice, option, selection, input, v]
  datatype:
    words: [string, str, text, varchar, char, int, integer, bigint, number, numeric, decimal, float, double, bool, boolean, date, datetime,
      time, timestamp, json, blob, coded, as, typed, selected, given, free]
  choice:
    words: [value, choice, option, answer]
  selector:
    words: [key, field, attribute, attr, property, prop, question, setting, preference, pref, concept, parameter, param, variable, trait,
      characteristic, meta, metadata, element, criterion, measure, measurement, observation, fact, k, metric, stat]
  classifier:
    words: [name, type, kind, category, system, scheme, label, code]
  identifier:
    words: [id, identity, identification]
  # What a person fills in.
  questionnaire:
    words: [survey, questionnaire, answer, response, submission, form, question, poll, quiz, screening, intake]
  # A key that may be to a row of any table.
  any_owner:
    words: [entity, object, record, owner, subject, resource, target, account]
  # Which side of a change a value is on: from_value.
  change:
    words: [from, to, before, after, pre, post, changed, updated]
  # The words for a code.
  caption:
    words: [description, name, label, title, display]
  tagging:
    words: [tag, tagging, tagged, label, labeling, labelling]
  # One round of paying the staff. Two rounds differ by a new hire's pay.
  payrun:
    words: [payroll]
    tables: [pay run, pay batch, pay cycle, salary run, wage run]
