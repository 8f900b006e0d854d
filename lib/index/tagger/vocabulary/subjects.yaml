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
      caretaker, childminder, chaplain, paramedic, psychologist, optometrist, cadet, soldier, seafarer, asylee, evacuee]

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
      complaint, appeal, hearing, incident, payout, mandate, trip, ride, delivery]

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
      saml, oidc, openid, ldap, ftp, sftp, ssh, smtp, imap, webhook, challenge, factor, webauthn, authtoken, vault, identity, authenticator]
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
    words: [auth, api, oidc, openid, saml, sso, http, cert, cluster, network, queue, kafka, database, cache, package, build, ci, plugin]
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
