# Names of facts about a person. A fact keeps its tag as a flag, a code or a key
# to a list: is_pregnant, ethnicity_code, gender_id.

rules:
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    words: [gender, sex, transgender, pronoun, sexual orientation, sexuality, lgbt, lgbtq, ethnicity, ethnic, ethnie, etnia, racial, raca,
      hispanic, latino, latinx, indigenous, aboriginal, tribal affiliation, caste, religion, religious, religiao, religione, konfession,
      nationality, nationalite, nacionalidad, nacionalidade, nazionalita, nationaliteit, staatsangehorigkeit, staatsangehoerigkeit,
      citizenship, national origin, country of birth, birth country, immigration status, visa status, refugee status, asylum, marital,
      civil status, family status, relationship status, familienstand, estado civil, etat civil, status civile, political affiliation,
      political party, political view, political opinion, party affiliation, union member, union membership, trade union, veteran,
      military status, birth year, year of birth, birth month, month of birth, yob, age group, age range, age band, age bracket,
      mother tongue, native language, first language, african american, pacific islander, native hawaiian, american indian, alaska native,
      ethnoracial, military service, armed forces, migrant, immigrant, right to work, right to remain, settled status, residency status,
      visa type, visa expire, visa expiry, situation familiale, situacao civil, burgerlijke staat, cor raca, scheduled tribe, minority,
      first nation, home language, spoken language, language spoken, widowed, divorced, residence status, civil partnership,
      family background, looked after, english proficiency, english learner, english language learner, eal, esol, day of birth, tribal,
      domicile status, stateless, naturalized, naturalised, deportation, socioeconomic, socio economic, social class, deprivation,
      first generation, parental education, voting history, party registration, main language, interpretation required,
      interpreter required, deported, separation date, divorce date, cohabiting, situacao militar, service militaire, foreigner,
      foreign national, ell, steuerklasse, kirchensteuer, church tax, union due, political leaning, political belief, political orientation,
      native tongue, sponsorship required, need sponsorship, intersex, two spirit, trans status, heritage language, skin color,
      asylum seeker, undocumented, work authorization, work permit expiry, retirement eligible, retirement eligibility,
      eligible for retirement, eligible to retire, retirement due, pension age]
    labels: [male, female]
    unless: [goods, premises, area, vacancy]
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    heads: [age, age year, age in year, age at, faith, married, marriage]
    unless: [thing, firm, deal, machine, signin]
  - what: a protected trait
    tag: confidential demographic_protected
    holds: [number]
    heads: [age day, age in day, age week, age in week, age month, age in month]
    of: [person]
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    alone: [age]
    unless: [goods, firm, machine]
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    heads: [race]
    in: [dossier, diversity, person, authored, reachable, health, justice]
    outside: [sport]
  - what: a protected trait
    tag: confidential demographic_protected
    holds: [enum]
    alone: [race]
    outside: [sport]
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    heads: [orientation, belief, tribe, denomination, citizen, separated, adopted, adopted child, visa, genero, deceased, dead,
      primary language, interpreter, interpreter language]
    in: [person, dossier, means, health, justice]
  - what: a person's religious practice
    tag: confidential demographic_protected
    fact: true
    words: [place of worship, worship, church attendance, mass attendance, attend church, churchgoer, church member, church membership,
      baptized, baptised, baptism, christened, christening, first communion, bar mitzvah, bat mitzvah, sacrament, practising catholic,
      practicing catholic, spiritual, spirituality, sabbath, shabbat, tithe, tithing, zakat, following religion]
    unless: [goods, firm, premises]
  - what: a person's religious practice
    tag: confidential demographic_protected
    fact: true
    words: [faith, church, mosque, synagogue, congregation, prayer, pray, kosher, halal, observant, observance, catholic, protestant,
      christian, muslim, jewish, hindu, sikh, buddhist, atheist, creed, sect, communicant, practising religion]
    in: [person, authored, dossier]
    unless: [thing, firm, premises]
    reference: true
  # Elsewhere a nation is the country of an address.
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    heads: [nation]
    in: [dossier, diversity, means, health, justice]
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    alone: [looking for, interested in, seeking, attracted to, politics, party, drinks, drinking, smokes]
    of: [person]
    reference: true
  - what: a protected trait
    tag: confidential demographic_protected
    fact: true
    alone: [male, female, non binary, nonbinary, asian]
    in: [person, authored, dossier]
    reference: true
  - what: a protected trait
    tag: internal demographic_protected
    holds: [enum]
    heads: [language]
    in: [chart, diversity, means]
  - what: a criminal record
    tag: confidential demographic_protected
    fact: true
    words: [criminal, conviction, convicted, offence, offense, felony, misdemeanor, arrest, incarcerated, incarceration, parole,
      sex offender, domestic violence, safeguarding, gang, probation status, misconduct, barred, dbs check, dbs status, background check,
      sanction list, pep status, politically exposed, restraining order, disciplinary, allegation, offending, reoffending, reconviction,
      police caution, indictment, curfew, prohibition order, sanctioned, watchlist match, abuse history, child protection, neglect,
      trafficking, modern slavery, remanded, arrested, imprisoned, imprisonment, sentenced, detained, in custody, prosecuted, acquitted,
      dui, dwi, penalty point, demerit point, sar filed, suspicious activity]
  - what: a criminal record
    tag: confidential demographic_protected
    fact: true
    heads: [sentence, plea, verdict, charge, risk, custody, remand, bail, tariff, recall, rosh, mappa, ogrs, security category]
    in: [justice]
  - what: a date in a criminal record
    tag: internal demographic_protected
    holds: [time]
    heads: [release date, parole date, eligibility date, tariff date, sentence date, sentence end date, license expiry date,
      conviction date, offence date, offense date, arrest date]
    in: [justice]

  - what: what a post pays, and not a person
    tag: public
    holds: [number]
    words: [min salary, max salary, minimum salary, maximum salary, salary from, salary to, mid salary, midpoint salary, salary range,
      salary band]
    in: [post]
    outside: [person, authored]
  - what: a person's pay or means
    tag: confidential financial
    fact: true
    words: [salary, wage, remuneration, pay rate, rate of pay, base pay, gross pay, net pay, take home, hourly pay, overtime pay, basic pay,
      annual pay, severance, ctc, stipend, net worth, credit score, credit rating, fico, cibil, schufa, bankruptcy, garnishment,
      child support, alimony, tanf, ssdi, food stamp, universal credit, housing benefit, household income, einkommen, renda, student loan,
      mortgage, taxable income, taxable pay, gross income, agi, filing status, tax credit, child benefit, unemployment benefit,
      jobseeker allowance, snap benefit, wic, poverty, bpl, low income, net asset, creditworthiness, credit report, credit history,
      insolvency, pay grade, pay band, pay scale, overdrawn, in debt, debt collection, means test result, benefit check, tax bill,
      trust fund, compa ratio, comparatio, base comp, total comp, target comp, cash comp, variable comp, annual comp, on target earning,
      merit increase, pay increase, pay rise, pay raise, rsu, espp, esop, stock option, stock grant, equity grant, option grant,
      signing bonus, retention bonus, dti, debt to income, credit grade, credit band, efc, annual inc, monthly inc]
    unless: [vacancy]
  - what: a person's pay or means
    tag: confidential financial
    fact: true
    words: [comp, ote, tc, merit, raise, incentive, sti, lti, ltip, equity, vested, unvested, vesting, bonus, commission, payout,
      gratuity, allowance, range penetration]
    in: [work]
    unless: [thing, firm]
    reference: true
  - what: a person's pay or means
    tag: confidential financial
    holds: [number]
    heads: [overtime, increase, increment, grant, option, share, stock, tip, day rate, daily rate, hour rate, per hour, per annum, per diem]
    alone: [hourly, daily, weekly, monthly, annual, yearly, base, basic, gross, net, rate, package, variable, fixed]
    of: [person, work, reachable]
    in: [work]
    reference: true
  - what: how a person does at work
    tag: confidential behavioral
    fact: true
    words: [performance improvement, perf rating, perf score, perf review, nine box, flight risk, attrition risk, regretted attrition,
      regrettable, rehire eligible, eligible for rehire, written warning, final warning, grievance, reprimand, dismissal, for cause, layoff]
  - what: how a person does at work
    tag: confidential behavioral
    fact: true
    words: [pip, perf, fired, laid off, demoted, demotion, redundancy, involuntary, rehire, termination reason, termination type,
      termination code, term reason, exit reason, exit type, separation reason, separation type, leaving reason, reason for leaving,
      reason for termination, resignation reason]
    heads: [performance, rating, review score, potential, probation, warning, suspended, suspension]
    in: [work]
    unless: [thing, firm]
  - what: how a person does at work
    tag: confidential behavioral
    holds: [number, enum]
    alone: [action, action taken, action type, type, kind, category, reason, outcome, result, decision, sanction, penalty, severity, level,
      score, overall, overall score, grade]
    of: [conduct]
    in: [work]
  - what: a client's legal matter
    tag: confidential behavioral
    heads: [matter title, matter name, matter description, lawsuit title, lawsuit name, case caption]
  - what: a sanction
    tag: confidential behavioral
    holds: [number, enum]
    alone: [action, action taken, action type, type, kind, category, outcome, decision, sanction, penalty, severity, level]
    in: [sanction]
  - what: why a person is away
    tag: confidential health
    fact: true
    words: [fmla, parental leave, paternity leave, sick day, sick hour, bereavement]
    heads: [leave type, leave reason, leave code, leave category, leave kind, type of leave, reason for leave, absence type, absence reason,
      absence code, absence category, reason for absence, time off type, time off reason, pto type, loa type, loa reason]
  - what: why a person is away
    tag: confidential health
    holds: [enum]
    alone: [type, kind, category, reason, type id, reason id]
    in: [absence]
    unless: [lookup]
  - what: a person's pay or means
    tag: confidential financial
    fact: true
    heads: [income, compensation, pension]
    unless: [goods, ledger, vacancy]
  - what: a person's pay or means
    tag: confidential financial
    fact: true
    heads: [pay, bonus, earning, commission, hourly rate, deduction, allowance, debt, saving, wealth, balance, credit limit, benefit, asset,
      rent, loan, investment, equity, equity percentage, shareholding, tax code, withholding, withheld, contribution]
    of: [person, work]
  - what: a person's pay or means
    tag: confidential financial
    fact: true
    words: [debt, saving, income, earning, pension, unemployment, inheritance]
    in: [dossier, means, pay]
    reference: true
  - what: a person's pay or means
    tag: confidential financial
    holds: [number]
    heads: [pay, pay count, expense, money, asset, cash, rent, benefit, financial account, investment, dividend, capital, outgoing,
      maintenance, childcare cost, housing cost]
    in: [means, pay]
  - what: a person's pay or means
    tag: confidential financial
    holds: [number]
    alone: [value, amount, amount cent, gross, net, tax, total]
    of: [pay]
  - what: a person's pay or means
    tag: confidential financial
    holds: [number]
    heads: [balance, balance cent, credit limit, overdraft limit]
    of: [firm, bank]
    in: [authored]
  - what: a person's pay or means
    tag: confidential financial
    holds: [number]
    heads: [balance, balance cent, balance after, balance before, balance amount, principal, principal amount, account balance,
      opening balance, closing balance, starting balance, ending balance, wallet balance]
    in: [means]
  - what: a person's pay or means
    tag: confidential financial
    holds: [number]
    heads: [inc, inc amount]
    of: [person]
  - what: a total of people's pay
    tag: confidential financial
    holds: [number]
    heads: [gross, net, total, amount, tax, cost, deduction, contribution, cent]
    in: [payrun]
  - what: how a person stands with a lender
    tag: confidential financial
    fact: true
    words: [delinquency, dpd, in default, defaulted, charged off, day past due, missed payment]
    in: [bank]
  - what: how far a person is trusted
    tag: confidential behavioral
    fact: true
    heads: [risk rating, risk grade, aml risk, fraud score, fraud flag, pep, risk score]
    in: [person, authored, insurance]
    unless: [thing, firm]
  - what: a balance or debt
    tag: internal financial
    fact: true
    heads: [account balance, opening balance, closing balance, starting balance, ending balance, bank balance, wallet balance,
      outstanding debt, arrears, overdraft]
  - what: a balance or debt
    tag: internal financial
    holds: [number]
    alone: [balance, available balance]
    in: [bank]
  - what: a person's home or property
    tag: confidential financial
    fact: true
    heads: [own home, home owner, homeowner, home ownership, housing status, residence type, accommodation type, housing tenure,
      property value, home value]
    unless: [goods]
  - what: a person's bank
    tag: internal financial
    words: [bank name, bank code, bank branch, bic, swift code, swift bic, ifsc]
    alone: [bank]
    reference: true
  - what: the name on a bank account
    tag: pii contact financial
    heads: [account name, account title]
    in: [bank]
  - what: the text of a bank transaction
    tag: pii financial
    heads: [description, narrative, narration, memo, detail, purpose, particular, remittance info, remittance information, merchant,
      merchant name, wording, libelle, verwendungszweck, buchungstext]
    alone: [name, text, label, reference, title]
    in: [statement]
    unless: [thing]
  - what: what a bank answered about a person
    tag: pii financial
    heads: [response, response body, payload, raw, raw data, report, result data, account data, transaction data, statement data]
    in: [bank, bureau]
    unsure: true
  - what: what a check on a person answered
    tag: pii financial
    heads: [open banking data, open banking response, credit check response, credit check result, credit report data, benefit check response]
  - what: what a check on a person answered
    tag: pii contact
    heads: [identity check result, identity check response, id check response, userinfo response, kyc response, kyc data, kyc result]
  - what: what an outside service answered about a person
    tag: pii
    heads: [response, response body, response json]
    of: [reachable]
    qualified: true
    in: [person]
  - what: the details of a payment
    tag: pii financial
    heads: [payment detail, payment info, payment information, bank detail, banking detail, bank info]

  - what: a person's health
    tag: confidential health
    fact: true
    words: [diagnosis, diagnosed, icd, snomed, comorbidity, disease, illness, disorder, symptom, prognosis, allergy, allergic, medication,
      prescription, prescribed, dosage, immunization, immunisation, vaccination, vaccinated, vaccine, disability, disabling, impairment,
      handicap, wheelchair, pregnant, pregnancy, gestational, hiv, hepatitis, tuberculosis, diabetes, diabetic, cancer, tumor, tumour,
      asthma, hypertension, dementia, epilepsy, autism, adhd, ptsd, covid, mental health, behavioral health, psychiatric, suicide, suicidal,
      self harm, substance abuse, substance use, drug use, drug abuse, drug test, alcohol use, alcohol abuse, addiction, smoker,
      smoking status, tobacco use, blood type, blood group, blood pressure, blood sugar, systolic, diastolic, heart rate, glucose,
      cholesterol, hemoglobin, hba, bmi, body mass, viral load, lab result, medical, medicaid, medicare, health insurance, health status,
      physical health, inpatient, hospitalization, hospitalisation, discharge disposition, dx code, dx name, antiretroviral, chemotherapy,
      dialysis, impaired, health condition, health problem, health issue, chronic, chief complaint, cause of death, surgery, sick leave,
      sickness, special need, accessibility need, dietary, cpt code, hcpcs, drg, ndc, loinc, rxnorm, phq, krankheit, maladie, enfermedad,
      doenca, malattia, alergia, allergie, medicamento, medikament, deficiencia, tobacco, smoking, recreational drug, mammogram,
      oxygen saturation, spo, respiratory rate, respiration, menstrual, lmp, contraception, contraceptive, miscarriage, abortion,
      maternity leave, breastfeeding, malaria, syphilis, cardiac, cardiovascular, renal, schizophrenia, bipolar, dyslexia,
      learning difficulty, deaf, blindness, overdose, opioid, naloxone, methadone, palliative, terminal illness, organ donor,
      reasonable adjustment, access need, health need, health note, clinical note, clinical history, fit note, incapacity, anamnesis,
      group blood, type blood, heart attack, meal preference, lab value, biopsy, ecg, ekg, mri, xray, radiology, pathology, oncology,
      prenatal, postnatal, antenatal, postpartum, gravida, trimester, apgar, fertility, arv, nicotine, cannabis, sobriety, rehab,
      counselling, psychological, psychosis, mobility aid, hearing loss, visual acuity, morbidity, infection, quarantine status,
      side effect, adverse event, adverse reaction, presenting problem, treatment plan, discharge summary, creatinine, triglyceride, ldl,
      hdl, platelet, head circumference, birth weight, gestation, hospitalized, hospitalised, ultrasound, immunized, immunised, bedridden,
      housebound, medicated, hrv, body fat, ovulation, resting hr, avg hr, max hr, blood oxygen, injury type, schwerbehindert,
      schwerbehinderung, krankmeldung, accessibility note, accessibility requirement, access requirement, mobility need, health detail,
      neurodivergent, neurodiversity, long term condition, support need, reasonable accommodation, ed visit, er visit, emergency room,
      emergency department, serious mental illness, spmi, readmission]
  - what: a person's health
    tag: confidential health
    fact: true
    heads: [condition, problem, procedure, treatment, therapy, drug, med, dose, dx, rx, result, finding, observation, injury, complaint,
      reaction, severity, weight, height, pulse, temperature, depression, anxiety, smoking, alcohol, insurance, coverage, health, disabled,
      risk score, acuity, triage, admission, discharge, referral reason, care plan, lab, specimen, exposure, risk assessment,
      monitoring plan, screening]
    in: [health]
  - what: a person's health
    tag: confidential health
    fact: true
    heads: [disabled, insured, insurance]
    in: [means]
  - what: a person's health
    tag: confidential health
    fact: true
    heads: [health, injury, sick, blind, alcohol, treatment, therapy]
    in: [person, dossier]
    unless: [thing, firm]
  - what: a person's body
    tag: confidential health
    holds: [number]
    alone: [weight, height, weight kg, height cm, weight lb, goal weight, target weight, body weight, waist, eye color, hair color]
    of: [person]
  - what: a patient's or policy's number
    tag: pii health
    identifies: true
    holds: [number]
    words: [mrn, medical record number, medical record id, patient number, hospital number, chart number, health plan id, insurance number,
      insurance member id, insurance policy number]
  - what: a patient's or policy's number
    tag: pii health
    identifies: true
    heads: [member id, member number, subscriber id, policy number, insurance id, record number, claim number, accession number,
      group number, case number]
    in: [health, insurance]
    reference: true
  - what: the number of a criminal case
    tag: pii demographic_protected
    identifies: true
    heads: [case number, case reference, docket number]
    in: [justice]
    reference: true
  - what: a patient's identifier
    tag: internal health
    heads: [patient id]
    reference: true
  - what: a patient's identifier
    tag: internal health
    words: [id]
    of: [person, reachable]
    in: [chart]
    outside: [authored]
    reference: true
  - what: a kind of care
    tag: internal health
    holds: [enum, number]
    heads: [encounter type, encounter class, visit type, visit, appointment type]
    in: [health]
  - what: a date of care
    tag: internal health
    holds: [time]
    words: [date]
    heads: [at, on, time, datetime, start, end, visit]
    in: [health]
    outside: [upkeep]
  - what: when a row was written
    tag: public
    holds: [time]
    heads: [created at, created on, created date, create date, creation date, updated at, updated on, updated date, update date,
      modified at, modified on, modified date, deleted at, inserted at, date created, date updated, date modified, date deleted]
    in: [health]

  - what: genetic data
    tag: pii genetic
    fact: true
    words: [genome, genomic, genetic, genotype, haplotype, haplogroup, karyotype, dna, allele, snp, brca, gene variant, gene mutation]
  - what: biometric data
    tag: pii biometric
    words: [biometric, biometric template, fingerprint template, fingerprint image, fingerprint scan, face template, face embedding,
      face encoding, face descriptor, face vector, face image, face scan, facial, faceprint, voiceprint, voice print, voice sample,
      iris scan, iris template, iris code, retina scan, palm print, selfie, mugshot, signature image]
  - what: biometric data
    tag: pii biometric
    heads: [fingerprint, thumbprint, iris, retina]
    of: [person]

  - what: what a person browsed or sought
    tag: pii behavioral
    words: [clickstream, click stream, browsing history, search history, watch history, viewing history, purchase history, location history,
      keystroke]
    heads: [search query, search term]
  - what: what a person browsed or sought
    tag: pii behavioral
    alone: [term, query, keyword]
    in: [search]
  - what: a person's interests
    tag: confidential behavioral
    heads: [interests, hobby]
    of: [person]
  - what: a person's marks or appraisal
    tag: confidential behavioral
    fact: true
    words: [gpa, cgpa, performance rating, performance score, appraisal]
  - what: a person's marks or appraisal
    tag: confidential behavioral
    holds: [number]
    heads: [final grade, raw grade, letter grade, predicted grade, score, mark, percentile, percentile rank, performance level,
      marks obtained, degree class, suspension, exclusion, expulsion, truancy]
    in: [study]
  - what: a person's marks or appraisal
    tag: confidential behavioral
    holds: [number, enum]
    alone: [grade]
    in: [study]
    unless: [person, thing, firm]
  - what: a person's family
    tag: internal demographic_protected
    fact: true
    heads: [family size, household size, number of child, number of dependent, number of dependant, number child, child count,
      dependent count, single parent, lone parent, orphan]
    in: [person, authored, reachable]
  - what: a person's family
    tag: internal demographic_protected
    holds: [enum, number]
    words: [relationship to, relation to]
    heads: [relationship, relation]
    in: [person, party, reachable]
  - what: a person's family
    tag: internal demographic_protected
    holds: [number, flag]
    alone: [children, dependents, dependants]
    in: [dossier]
  - what: a person's work or schooling
    tag: internal demographic_protected
    holds: [enum]
    heads: [occupation, employer, employer name, employment status, education, education level, highest qualification, qualification]
    in: [person, dossier, authored, work, pay]
  - what: a person's hardship
    tag: confidential demographic_protected
    fact: true
    words: [free school meal, free lunch, reduced lunch, pupil premium, special education, iep, foster care, care leaver, homeless,
      homelessness, fsm, sped, sen status, sen provision, ehcp, special educational need, learning support, vulnerable adult,
      vulnerability status, rough sleeping, rough sleeper, eviction, lunch status, meal eligibility, free meal]
  - what: a person's hardship
    tag: confidential demographic_protected
    fact: true
    words: [send status, send need, send provision, send support, sen, sen need, sen type]
    in: [study]
  - what: a person's own number
    tag: pii online_identifier
    heads: [student reference, candidate number, library card, library barcode, employee number, staff number, student number, roll number,
      badge number, payroll number, membership number, loyalty number, frequent flyer, pnr, record locator, policy number, matricula,
      matrikelnummer, badge id, badge code, employee code, staff code, exam number, enrolment number, enrollment number, admission number,
      payroll id, library card number, loyalty card number, loyalty card, membership card, ucas id]
    reference: true
  - what: a person's own number
    tag: pii online_identifier
    holds: [number]
    heads: [card number]
    in: [other_card]
  - what: a person's own number
    tag: pii online_identifier
    heads: [member number]
    reference: true
  # The owner is "reachable" after a noun that no list has: users.locker_number.
  - what: a person's own number
    tag: pii online_identifier
    ends: [number, reference]
    of: [reachable]
    in: [person]
    unless: [deal, person]
    reference: true
