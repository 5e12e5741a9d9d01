"""What the generated sites say, in English, Spanish, Portuguese, French, German and Italian.

A line is `key = en | es | pt | fr | de | it`; an indented line continues it, and ` / ` parts synonyms.
"""

import re

LANGUAGES = ("en", "es", "pt", "fr", "de", "it")
_TABLE = """
menu = Home, About us, Services, News, Careers, Help, Contact, Log in
  | Inicio, Nosotros, Servicios, Noticias, Empleo, Ayuda, Contacto, Ingresar
  | Início, Quem somos, Serviços, Notícias, Carreiras, Ajuda, Contato, Entrar
  | Accueil, À propos, Services, Actualités, Emplois, Aide, Contact, Connexion
  | Start, Über uns, Leistungen, Aktuelles, Karriere, Hilfe, Kontakt, Anmelden
  | Home, Chi siamo, Servizi, Notizie, Lavora con noi, Aiuto, Contatti, Accedi
cookies = We use cookies to improve the site and to count visits. They are kept for 13 months.
  | Usamos cookies para mejorar el sitio y contar las visitas. Se guardan por 13 meses.
  | Usamos cookies para melhorar o site e contar as visitas. Eles ficam guardados por 13 meses.
  | Nous utilisons des cookies pour améliorer le site et compter les visites, pendant 13 mois.
  | Wir nutzen Cookies, um die Seite zu verbessern und Besuche zu zählen, für 13 Monate.
  | Usiamo i cookie per migliorare il sito e contare le visite. Sono conservati per 13 mesi.
news = The board met with {n} delegates to review the plan for the year / Our offices will serve {n} more
  towns from next spring / A survey of {n} customers found that most of them prefer the new app
  | El consejo se reunió con {n} delegados para revisar el plan del año / Nuestras oficinas atenderán a {n}
  municipios más desde la primavera / Una encuesta a {n} clientes muestra que prefieren la nueva aplicación
  | O conselho reuniu-se com {n} delegados para rever o plano do ano / Os nossos balcões vão atender mais {n}
  cidades na primavera / Uma pesquisa com {n} clientes mostra que preferem o novo aplicativo
  | Le conseil a reçu {n} délégués pour revoir le plan de l'année / Nos agences desserviront {n} communes de
  plus au printemps / Une enquête auprès de {n} clients montre qu'ils préfèrent la nouvelle application
  | Der Vorstand hat mit {n} Delegierten den Plan für das Jahr geprüft / Unsere Filialen bedienen ab dem
  Frühjahr {n} weitere Orte / Eine Umfrage unter {n} Kunden zeigt, dass sie die neue App bevorzugen
  | Il consiglio ha incontrato {n} delegati per rivedere il piano / Le nostre sedi serviranno altri {n}
  comuni dalla primavera / Un sondaggio tra {n} clienti mostra che preferiscono la nuova app
updated = Updated / Valid on / As of | Actualizado / Vigente al / Fecha | Atualizado em / Data
  | Mis à jour le / En date du | Stand / Gültig am | Aggiornato al / Data
date = Date | Fecha | Data | Date | Datum | Data
change = Change | Variación | Variação | Variation | Veränderung | Variazione
rates = Exchange rates / Foreign currency | Tipo de cambio / Cotizaciones | Câmbio / Cotações
  | Cours des devises / Taux de change | Wechselkurse / Devisenkurse | Cambi / Listino valute
currency = Currency | Moneda / Divisa | Moeda | Devise | Währung | Valuta
buy = Buy / We buy / Bid | Compra / Compramos | Compra | Achat | Ankauf / Geld | Acquisto / Denaro
sell = Sell / We sell / Ask | Venta / Vendemos | Venda | Vente | Verkauf / Brief | Vendita / Lettera
cash = Banknotes / Cash | Billetes / Efectivo | Espécie | Billets | Sorten / Bargeld | Banconote
wire = Transfers | Transferencias | Transferências | Virements | Überweisungen | Bonifici
archive = A year ago | Hace un año | Há um ano | Il y a un an | Vor einem Jahr | Un anno fa
ask_sell = What does the bank sell {a} and {b} for, and on what date?
  | ¿A cuánto vende el banco {a} y {b}, y en qué fecha? | Qual é a taxa de venda de {a} e {b}, e a data?
  | Donne le cours de vente de {a} et {b}, et la date. | Verkaufskurs für {a} und {b} sowie das Datum.
  | Estrai il cambio di vendita di {a} e {b} e la data.
ask_buy = Get the buying rates of {a} and {b}, and the date. | Saca la tasa de compra de {a} y {b} y la fecha.
  | Extraia a cotação de compra de {a} e {b} e a data. | Quel est le cours d'achat de {a} et {b}, et la date ?
  | Wie ist der Ankaufskurs für {a} und {b}, und von wann?
  | Qual è il cambio di acquisto di {a} e {b}, e la data?
ask_list = List each currency's code with its buying and selling rate.
  | Lista el código de cada moneda con su compra y su venta.
  | Liste o código de cada moeda, com compra e venda.
  | Liste le code de chaque devise avec l'achat et la vente.
  | Liste jeden Währungscode mit Ankauf und Verkauf.
  | Elenca il codice di ogni valuta con acquisto e vendita.
fund = Fund price history | Histórico del fondo | Histórico do fundo | Historique du fonds | Fondspreise
  | Storico del fondo
nav = Unit price / Net asset value | Valor cuota / Valor liquidativo | Valor da cota | Valeur liquidative
  | Anteilswert | Valore quota
assets = Total assets | Patrimonio | Patrimônio | Actif net | Fondsvolumen | Patrimonio
ask_latest = Get the fund's most recent price per unit and its date.
  | ¿Cuál es el último valor de la cuota del fondo y de qué día es?
  | Qual é o valor mais recente da cota e a data?
  | Quelle est la dernière valeur liquidative, et sa date ? | Was ist der neueste Anteilswert, mit Datum?
  | Qual è l'ultimo valore della quota e la sua data?
fuels = Fuel prices | Precios de combustibles | Preços dos combustíveis | Prix des carburants | Spritpreise
  | Prezzi dei carburanti
diesel = Diesel | Diésel / Gasóleo | Diesel / Gasóleo | Gazole | Diesel | Gasolio
petrol = Unleaded 95 | Gasolina 95 | Gasolina 95 | Sans plomb 95 | Super 95 | Benzina 95
gas = Autogas | Autogás | GPL | GPL | Autogas | GPL
ask_fuel = Price of a litre of diesel, and of hydrogen. | Precio del litro de diésel y del hidrógeno.
  | Preço do litro de diesel e do hidrogênio. | Prix du litre de gazole et de l'hydrogène.
  | Preis für einen Liter Diesel und für Wasserstoff. | Prezzo al litro del gasolio e dell'idrogeno.
close = Previous close | Cierre anterior | Fechamento anterior | Clôture veille | Vortag | Chiusura precedente
open = Open | Apertura | Abertura | Ouverture | Eröffnung | Apertura
cap = Market cap | Capitalización | Valor de mercado | Capitalisation | Börsenwert | Capitalizzazione
volume = Volume | Volumen | Volume | Volume | Volumen | Volume
millions = M / million | M / millones | mi / milhões | M / millions | Mio. / Millionen | mln / milioni
ask_quote = Get the share's previous close, the company's market value and the volume traded.
  | Dame el cierre anterior de la acción, la capitalización bursátil y el volumen negociado.
  | Qual o fechamento anterior, o valor de mercado e o volume negociado?
  | Donne la clôture de la veille, la capitalisation et le volume échangé.
  | Nenne den Schlusskurs vom Vortag, die Marktkapitalisierung und das Volumen.
  | Dammi la chiusura precedente, la capitalizzazione e il volume scambiato.
goods = Kettle / Backpack / Desk lamp / Headphones | Hervidor / Mochila / Lámpara / Auriculares
  | Chaleira / Mochila / Luminária / Fone | Bouilloire / Sac à dos / Lampe / Casque
  | Wasserkocher / Rucksack / Tischlampe / Kopfhörer | Bollitore / Zaino / Lampada / Cuffie
cart = Add to basket | Añadir al carrito | Comprar | Ajouter au panier | In den Warenkorb
  | Aggiungi al carrello
shipping = Free delivery over | Envío gratis desde | Frete grátis acima de | Livraison offerte dès
  | Versandkostenfrei ab | Spedizione gratuita da
instalments = or 3 payments of | o 3 cuotas de | ou 3x de | ou 3 fois | oder 3 Raten zu | o 3 rate da
related = Customers also bought | También te puede gustar | Veja também | Vous aimerez aussi
  | Kunden kauften auch | Potrebbe piacerti
reviews = reviews | opiniones | avaliações | avis | Bewertungen | recensioni
sku = Item no. / SKU | Referencia / SKU | Código / Ref. | Référence | Artikelnummer | Codice articolo
results = Search results | Resultados | Resultados | Résultats | Suchergebnisse | Risultati
ask_product = Get the product's name, what it costs now and what it cost before the discount.
  | Extrae el nombre del producto, su precio actual y el precio antes de la rebaja.
  | Extraia o nome do produto, o preço atual e o preço antes do desconto.
  | Donne le nom du produit, son prix actuel et son prix avant remise.
  | Wie heißt das Produkt, was kostet es jetzt und was hat es vorher gekostet?
  | Estrai il nome del prodotto, il prezzo attuale e quello prima dello sconto.
ask_item = How much is the {a}? | ¿Cuánto cuesta {a}? | Quanto custa {a}? | Combien coûte {a} ?
  | Was kostet {a}? | Quanto costa {a}?
when = When | Cuándo / Fecha | Quando | Quand | Wann / Termin | Quando
sale = On sale from | Venta desde el | Vendas a partir de | En vente dès le | Vorverkauf ab | In vendita dal
ticket = Standard ticket | Entrada general | Ingresso normal | Plein tarif | Normalpreis | Biglietto intero
reduced = Students | Estudiantes | Estudantes | Étudiants | Studierende | Studenti
fee = Booking fee | Gastos de gestión | Taxa de serviço | Frais de dossier | Gebühr | Prevendita
ask_event = What is the concert called, what day is it and how much is a normal ticket?
  | ¿Cómo se llama el concierto, qué día es y cuánto vale la entrada normal?
  | Qual o nome do show, em que dia é e quanto custa o ingresso normal?
  | Quel est le nom du concert, sa date et le prix d'un billet plein tarif ?
  | Wie heißt das Konzert, wann ist es und was kostet eine normale Karte?
  | Come si chiama il concerto, in che giorno è e quanto costa il biglietto intero?
figures = Our year in figures | El año en cifras | O ano em números | L'année en chiffres | Das Jahr in Zahlen
  | L'anno in cifre
staff = Employees / Staff | Empleados / Plantilla | Funcionários | Salariés | Beschäftigte | Dipendenti
riders = Passengers | Pasajeros / Viajeros | Passageiros | Voyageurs | Fahrgäste | Passeggeri
stops = Stations | Estaciones | Estações | Gares | Bahnhöfe | Stazioni
punctual = Trains on time | Puntualidad | Pontualidade | Ponctualité | Pünktlichkeit | Puntualità
ask_counters = How many people work there, how many travelled, and what percentage of trains was on time?
  | ¿Cuántos empleados tiene, cuántos pasajeros llevó y qué porcentaje de puntualidad logró?
  | Quantos funcionários tem, quantos passageiros levou e qual a pontualidade?
  | Combien de salariés, combien de voyageurs, et quel taux de ponctualité ?
  | Wie viele Mitarbeiter und Fahrgäste gibt es, und wie hoch ist die Pünktlichkeit?
  | Quanti dipendenti e passeggeri ha, e qual è la puntualità?
weather = Forecast | Pronóstico | Previsão | Prévisions | Vorhersage | Previsioni
low = Low / Min. | Mínima | Mínima | Min. | Tiefstwert / Min. | Minima
high = High / Max. | Máxima | Máxima | Max. | Höchstwert / Max. | Massima
wind = Wind | Viento | Vento | Vent | Wind | Vento
ask_weather = Lowest and highest temperature on {a}. | Temperatura mínima y máxima del {a}.
  | Temperatura mínima e máxima de {a}. | Températures minimale et maximale de {a}.
  | Tiefste und höchste Temperatur am {a}. | Temperatura minima e massima di {a}.
people = Population | Población / Habitantes | População | Population | Einwohner | Abitanti
area = Area | Superficie | Área | Superficie | Fläche | Superficie
height = Elevation | Altitud | Altitude | Altitude | Höhe | Altitudine
mayor = Mayor | Alcalde | Prefeito | Maire | Bürgermeister | Sindaco
ask_town = How many people live in the town, how large is it in km², and who is its mayor?
  | ¿Cuántos habitantes tiene, qué superficie en km² y quién es el alcalde?
  | Quantos habitantes tem, qual a área em km² e quem é o prefeito?
  | Combien d'habitants, quelle superficie en km², et qui est le maire ?
  | Wie viele Einwohner hat die Stadt, wie groß ist sie in km², und wer ist Bürgermeister?
  | Quanti abitanti ha, qual è la superficie in km² e chi è il sindaco?
table = Standings | Clasificación | Classificação | Classement | Tabelle | Classifica
team = Team / Club | Equipo | Time | Équipe | Verein | Squadra
played = Played | Jugados | Jogos | Joués | Spiele | Giocate
goals = Goals | Goles | Gols | Buts | Tore | Gol
points = Points / Pts | Puntos / Pts | Pontos | Points / Pts | Punkte / Pkt. | Punti
ask_league = Which team is first, with how many points, and how many points has {a}?
  | ¿Qué equipo va primero, con cuántos puntos, y cuántos puntos tiene {a}?
  | Qual time é o primeiro, com quantos pontos, e quantos pontos tem {a}?
  | Quelle équipe est première, avec combien de points, et combien en a {a} ?
  | Welcher Verein ist Erster, mit wie vielen Punkten, und wie viele hat {a}?
  | Quale squadra è prima, con quanti punti, e quanti punti ha {a}?
refusal = Hold on: we need to make sure that you are not a robot / Our shop is closed for maintenance
  / Your request has been blocked | Acceso denegado / Estamos realizando tareas de mantenimiento
  / Confirma que eres humano | Acesso negado / Estamos em manutenção / Confirme que você não é um robô
  | Accès refusé / Site en maintenance / Confirmez que vous n'êtes pas un robot
  | Zugriff verweigert / Wegen Wartungsarbeiten geschlossen / Bestätigen Sie, dass Sie kein Roboter sind
  | Accesso negato / Sito in manutenzione / Conferma che non sei un robot
"""

WORDS = {
    key: dict(zip(LANGUAGES, (text.split(" / ") for text in texts.split(" | ")), strict=True))
    for key, texts in (line.split(" = ") for line in re.sub(r"\n +", " ", _TABLE).strip().splitlines())
}
